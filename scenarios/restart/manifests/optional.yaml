# All of a ConfigMap that need not exist.
apiVersion: apps/v1
kind: Deployment
metadata: {name: optional-env, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: optional-env}}
  template:
    metadata: {labels: {app: optional-env}}
    spec:
      containers:
        - name: main
          image: optional-env:1
          envFrom: [{configMapRef: {name: extra, optional: true}}]
---
# A key that need not exist.
apiVersion: apps/v1
kind: Deployment
metadata: {name: optional-key, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: optional-key}}
  template:
    metadata: {labels: {app: optional-key}}
    spec:
      containers:
        - name: main
          image: optional-key:1
          env: [{name: FLAG, valueFrom: {configMapKeyRef: {name: extra, key: flag, optional: true}}}]
---
# A volume of a ConfigMap that need not exist.
apiVersion: apps/v1
kind: Deployment
metadata: {name: optional-volume, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: optional-volume}}
  template:
    metadata: {labels: {app: optional-volume}}
    spec:
      containers:
        - name: main
          image: optional-volume:1
          volumeMounts: [{name: v, mountPath: /etc/app}]
      volumes: [{name: v, configMap: {name: extra, optional: true}}]
