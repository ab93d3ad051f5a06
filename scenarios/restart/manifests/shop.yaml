# A ConfigMap with the same name as that of web.yaml, in another namespace.
apiVersion: v1
kind: ConfigMap
metadata: {name: app, namespace: shop}
data: {level: info}
---
# Reads it.
apiVersion: apps/v1
kind: Deployment
metadata: {name: cart, namespace: shop, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: cart}}
  template:
    metadata: {labels: {app: cart}}
    spec:
      containers:
        - name: main
          image: cart:1
          envFrom: [{configMapRef: {name: app}}]
