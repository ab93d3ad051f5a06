# Reads the ConfigMap of web.yaml.
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, annotations: {davit.dev/restart: "true"}}
spec:
  replicas: 2
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      containers:
        - name: main
          image: api:1
          envFrom: [{configMapRef: {name: app}}]
