# The file a of each config.
apiVersion: apps/v1
kind: Deployment
metadata: {name: file, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: file}}
  template:
    metadata: {labels: {app: file}}
    spec:
      containers:
        - name: main
          image: file:1
          volumeMounts: [{name: c, mountPath: /etc/c, subPath: a}, {name: s, mountPath: /etc/s, subPath: a}]
      volumes: [{name: c, configMap: {name: settings}}, {name: s, secret: {secretName: tokens}}]
---
# Key a of the ConfigMap is inside the mounted directory, and key b outside it.
apiVersion: apps/v1
kind: Deployment
metadata: {name: directory, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: directory}}
  template:
    metadata: {labels: {app: directory}}
    spec:
      containers:
        - name: main
          image: directory:1
          volumeMounts: [{name: c, mountPath: /etc/c, subPath: in}]
      volumes:
        - {name: c, configMap: {name: settings, items: [{key: a, path: in/a}, {key: b, path: out/b}]}}
---
# A file that is chosen when the container starts.
apiVersion: apps/v1
kind: Deployment
metadata: {name: expression, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: expression}}
  template:
    metadata: {labels: {app: expression}}
    spec:
      containers:
        - name: main
          image: expression:1
          env: [{name: FILE, value: a}]
          volumeMounts: [{name: c, mountPath: /etc/c, subPathExpr: "$(FILE)"}]
      volumes: [{name: c, configMap: {name: settings}}]
