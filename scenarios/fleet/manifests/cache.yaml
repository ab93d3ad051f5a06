# A Deployment of three pods that restarts by eviction, and its ConfigMap.
apiVersion: v1
kind: ConfigMap
metadata: {name: cache}
data: {size: 1g}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache
  annotations: {davit.dev/restart: "true", davit.dev/restart-strategy: evict}
spec:
  replicas: 3
  selector: {matchLabels: {app: cache}}
  template:
    metadata: {labels: {app: cache}}
    spec: {containers: [{name: main, image: "cache:1", envFrom: [configMapRef: {name: cache}]}]}
