# Two Deployments that have opted in and share a ConfigMap.
apiVersion: v1
kind: ConfigMap
metadata: {name: app}
data: {level: info}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, annotations: {davit.dev/restart: "true"}}
spec:
  replicas: 2
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec: {containers: [{name: main, image: "api:1", envFrom: [configMapRef: {name: app}]}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {davit.dev/restart: "true"}}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
