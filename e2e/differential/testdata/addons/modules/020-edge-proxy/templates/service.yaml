apiVersion: v1
kind: Service
metadata:
  name: edge
  annotations:
    chart: {{ .Chart.Name }}-{{ .Chart.Version }}
    seen: {{ .Values.edgeProxy.seen | default "not yet" }}
    mode: {{ .Values.edgeProxy.mode | default "none" | quote }}
spec:
  clusterIP: None
