apiVersion: davit.dev/v1
kind: Scenario
name: versions that a release has mounted are no change at the next start
backend: memory
compat: reloader
operator: {enable-csi-integration: true}
given:
  - ../compat/manifests/csi-crds.yaml
  - {apiVersion: secrets-store.csi.x-k8s.io/v1, kind: SecretProviderClass, metadata: {name: vault}}
  - {apiVersion: secrets-store.csi.x-k8s.io/v1, kind: SecretProviderClassPodStatus, metadata: {name: a}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers: [{name: main, image: "web:1", volumeMounts: [{name: vault, mountPath: /vault}]}]
          volumes: [{name: vault, csi: {driver: secrets-store.csi.k8s.io, volumeAttributes: {secretProviderClass: vault}}}]
steps:
  - patch: {object: secretproviderclasspodstatus/a, status: {secretProviderClassName: vault, objects: [{id: db, version: "1"}]}}
  - wait: 1m
  - name: a release replaces the pod, and the new one mounts version 2
    patch: {object: deployment/web, spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}
  - apply: {apiVersion: secrets-store.csi.x-k8s.io/v1, kind: SecretProviderClassPodStatus, metadata: {name: b}}
  - patch: {object: secretproviderclasspodstatus/b, status: {secretProviderClassName: vault, objects: [{id: db, version: "2"}]}}
  - delete: secretproviderclasspodstatus/a
  - wait: 1h
  - expect: {restarts: {deployment/web: 0}}
  - operator: stop
  - operator: start
  - wait: 1m
  - expect: {restarts: {deployment/web: 0}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a rotation back to the versions before a release restarts
backend: memory
compat: reloader
operator: {enable-csi-integration: true}
given:
  - ../compat/manifests/csi-crds.yaml
  - {apiVersion: secrets-store.csi.x-k8s.io/v1, kind: SecretProviderClass, metadata: {name: vault}}
  - {apiVersion: secrets-store.csi.x-k8s.io/v1, kind: SecretProviderClassPodStatus, metadata: {name: a}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers: [{name: main, image: "web:1", volumeMounts: [{name: vault, mountPath: /vault}]}]
          volumes: [{name: vault, csi: {driver: secrets-store.csi.k8s.io, volumeAttributes: {secretProviderClass: vault}}}]
steps:
  - patch: {object: secretproviderclasspodstatus/a, status: {secretProviderClassName: vault, objects: [{id: db, version: "1"}]}}
  - wait: 1m
  - name: a release replaces the pod, and the new one mounts version 2
    patch: {object: deployment/web, spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}
  - apply: {apiVersion: secrets-store.csi.x-k8s.io/v1, kind: SecretProviderClassPodStatus, metadata: {name: b}}
  - patch: {object: secretproviderclasspodstatus/b, status: {secretProviderClassName: vault, objects: [{id: db, version: "2"}]}}
  - delete: secretproviderclasspodstatus/a
  - wait: 1h
  - expect: {restarts: {deployment/web: 0}}
  - patch: {object: secretproviderclasspodstatus/b, status: {secretProviderClassName: vault, objects: [{id: db, version: "1"}]}}
  - wait: 1m
  - expect: {restarts: {deployment/web: 1}}
