apiVersion: v1
kind: ConfigMap
metadata: {name: app}
data: {level: info}
---
apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {password: hunter-first}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {davit.dev/restart: "true"}}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: main
          image: web:1
          args: [serve, --quiet]
          envFrom: [{configMapRef: {name: app}}, {secretRef: {name: db}}]
        - name: proxy
          image: proxy:1
          resources: {limits: {cpu: 500m}}
