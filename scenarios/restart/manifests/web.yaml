# A Deployment that has opted in, and the two configs that it reads.
apiVersion: v1
kind: ConfigMap
metadata:
  name: app
data:
  level: info
---
apiVersion: v1
kind: Secret
metadata:
  name: db
stringData:
  password: first
  unread: first
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    davit.dev/restart: "true"
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: main
          image: web:1
          envFrom:
            - configMapRef: {name: app}
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: db, key: password}
