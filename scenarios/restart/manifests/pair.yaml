# A ConfigMap and a Secret with the keys a and b.
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {a: first, b: first}
---
apiVersion: v1
kind: Secret
metadata: {name: tokens}
stringData: {a: first, b: first}
