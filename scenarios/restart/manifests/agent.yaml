# Reads the ConfigMap of web.yaml.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      containers:
        - name: main
          image: agent:1
          envFrom: [{configMapRef: {name: app}}]
