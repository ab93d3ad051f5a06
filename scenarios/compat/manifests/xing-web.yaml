# The same, as xing's controller leaves it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    com.xing.deployment-restart: enabled
    com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/app":"819cceaa52adb92b"}'
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
