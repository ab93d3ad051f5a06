# Reads the ConfigMap of web.yaml.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: queue, annotations: {davit.dev/restart: "true"}}
spec:
  replicas: 2
  selector: {matchLabels: {app: queue}}
  template:
    metadata: {labels: {app: queue}}
    spec:
      containers:
        - name: main
          image: queue:1
          envFrom: [{configMapRef: {name: app}}]
