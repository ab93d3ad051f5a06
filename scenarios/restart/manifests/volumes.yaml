# All of each config.
apiVersion: apps/v1
kind: Deployment
metadata: {name: whole, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: whole}}
  template:
    metadata: {labels: {app: whole}}
    spec:
      containers:
        - name: main
          image: whole:1
          volumeMounts: [{name: c, mountPath: /etc/c}, {name: s, mountPath: /etc/s}]
      volumes: [{name: c, configMap: {name: settings}}, {name: s, secret: {secretName: tokens}}]
---
# Key a of each config.
apiVersion: apps/v1
kind: Deployment
metadata: {name: items, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: items}}
  template:
    metadata: {labels: {app: items}}
    spec:
      containers:
        - name: main
          image: items:1
          volumeMounts: [{name: c, mountPath: /etc/c}, {name: s, mountPath: /etc/s}]
      volumes:
        - {name: c, configMap: {name: settings, items: [{key: a, path: a.txt}]}}
        - {name: s, secret: {secretName: tokens, items: [{key: a, path: a.txt}]}}
---
# All of the ConfigMap, and key a of the Secret.
apiVersion: apps/v1
kind: Deployment
metadata: {name: projected, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: projected}}
  template:
    metadata: {labels: {app: projected}}
    spec:
      containers:
        - name: main
          image: projected:1
          volumeMounts: [{name: v, mountPath: /etc/app}]
      volumes:
        - name: v
          projected:
            sources:
              - configMap: {name: settings}
              - secret: {name: tokens, items: [{key: a, path: token}]}
---
# All of the ConfigMap, in an init container only.
apiVersion: apps/v1
kind: Deployment
metadata: {name: init-mount, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: init-mount}}
  template:
    metadata: {labels: {app: init-mount}}
    spec:
      containers:
        - name: main
          image: init-mount:1
      initContainers:
        - {name: migrate, image: "migrate:1", volumeMounts: [{name: c, mountPath: /etc/c}]}
      volumes: [{name: c, configMap: {name: settings}}]
