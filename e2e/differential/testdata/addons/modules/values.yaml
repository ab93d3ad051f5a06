global: {tier: static}
baseEnabled: true
edgeProxyEnabled: true
toolsEnabled: true
base:
  list: [1, 2]
  limits: {cpu: 1, memory: 1}
