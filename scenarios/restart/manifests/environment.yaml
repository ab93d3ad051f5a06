# Key a of each config.
apiVersion: apps/v1
kind: Deployment
metadata: {name: one-key, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: one-key}}
  template:
    metadata: {labels: {app: one-key}}
    spec:
      containers:
        - name: main
          image: one-key:1
          env:
            - {name: SETTING, valueFrom: {configMapKeyRef: {name: settings, key: a}}}
            - {name: TOKEN, valueFrom: {secretKeyRef: {name: tokens, key: a}}}
---
# All of each config.
apiVersion: apps/v1
kind: Deployment
metadata: {name: all-keys, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: all-keys}}
  template:
    metadata: {labels: {app: all-keys}}
    spec:
      containers:
        - name: main
          image: all-keys:1
          envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: tokens}}]
---
# Key a of the ConfigMap in an init container, and all of the Secret in a sidecar.
apiVersion: apps/v1
kind: Deployment
metadata: {name: init, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: init}}
  template:
    metadata: {labels: {app: init}}
    spec:
      containers:
        - name: main
          image: init:1
      initContainers:
        - name: migrate
          image: migrate:1
          env: [{name: SETTING, valueFrom: {configMapKeyRef: {name: settings, key: a}}}]
        - name: sidecar
          image: sidecar:1
          restartPolicy: Always
          envFrom: [{secretRef: {name: tokens}}]
