# A comment, and keys in no order.
kind: ConfigMap
apiVersion: v1
metadata:
  name: base
  labels: {heritage: of-the-chart}
data:
  values: {{ omit .Values.base "unused" | toJson | quote }}
  global: {{ toJson .Values.global | quote }}
  others: {{ .Values.onlyForHelm }} {{ .Release.Name }} {{ .Release.Namespace }} {{ .Release.Service }} {{ .Capabilities.KubeVersion.Minor }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: base
spec:
  replicas: {{ .Values.base.replicas }}
  selector:
    matchLabels: {app: base}
  template:
    metadata:
      labels: {app: base}
    spec:
      containers:
        - name: main
          image: "app:1"
{{- if gt (int .Values.base.replicas) 2 }}
---
apiVersion: example.com/v1
kind: Goat
metadata:
  name: spare
spec: {legs: 4}
{{- end }}
