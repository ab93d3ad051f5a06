# Volumes that no container mounts.
apiVersion: apps/v1
kind: Deployment
metadata: {name: unmounted, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: unmounted}}
  template:
    metadata: {labels: {app: unmounted}}
    spec:
      containers:
        - name: main
          image: unmounted:1
      volumes: [{name: c, configMap: {name: settings}}, {name: s, secret: {secretName: tokens}}]
---
# A Secret that only the node uses, and sources that are no configs.
apiVersion: apps/v1
kind: Deployment
metadata: {name: credentials, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: credentials}}
  template:
    metadata: {labels: {app: credentials}}
    spec:
      containers:
        - name: main
          image: credentials:1
          volumeMounts:
            - {name: csi, mountPath: /csi}
            - {name: flex, mountPath: /flex}
            - {name: azure, mountPath: /azure}
            - {name: identity, mountPath: /identity}
      imagePullSecrets: [{name: tokens}]
      volumes:
        - name: csi
          csi:
            driver: store.example.com
            nodePublishSecretRef: {name: tokens}
            volumeAttributes: {secretProviderClass: tokens}
        - {name: flex, flexVolume: {driver: example/store, secretRef: {name: tokens}}}
        - {name: azure, azureFile: {secretName: tokens, shareName: files}}
        - name: identity
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}
