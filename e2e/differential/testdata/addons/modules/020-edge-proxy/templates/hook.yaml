apiVersion: v1
kind: ConfigMap
metadata:
  name: edge-hook
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
data:
  revision: "{{ .Release.Revision }}"
