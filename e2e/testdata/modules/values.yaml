global: {registry: example.com}
db: {replicas: 1}
web: {replicas: 1}
dbEnabled: true
webEnabled: true
