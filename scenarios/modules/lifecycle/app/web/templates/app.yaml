apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data: {tag: "{{ .Values.web.tag }}"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: main, image: "web:{{ .Values.web.tag }}"}]}
