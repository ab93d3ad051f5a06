# Standing in for Reloader on Argo Rollouts and on secrets from the CSI driver.
apiVersion: davit.dev/v1
kind: Scenario
name: a Rollout gets a marker, or restartAt
start: 2026-03-07T09:00:00Z
compat: reloader
given:
  - manifests/rollout-crd.yaml
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: marked, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: marked}}
      template:
        metadata: {labels: {app: marked}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata:
      name: restarted
      annotations:
        reloader.stakater.com/auto: "true"
        reloader.stakater.com/rollout-strategy: restart
    spec:
      selector: {matchLabels: {app: restarted}}
      template:
        metadata: {labels: {app: restarted}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - patch: {object: configmap/app, data: {mode: safe}}
  - wait: 1m
  - name: not without the flag
    expect: {restarts: {rollout/*: 0}}
  - operator: {is-Argo-Rollouts: "true"}
  - patch: {object: configmap/app, data: {mode: slow}}
  - fault: {verb: patch, object: rollout/restarted, error: crash-after}
  - wait: 1s
  - operator: start
  - wait: 1m
  - expect:
      restarts: {rollout/*: 1}
      rollouts: {rollout/restarted: 0}
      current: rollout/*
      objects:
        - object: rollout/marked
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_APP_CONFIGMAP, value: 26990aab9c3a42655cafdfb7596aeb5ce559d21d}]}]}}}
        - {object: rollout/restarted, spec: {restartAt: "2026-03-07T09:01:01Z"}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: many pods that report one CSI rotation cause one reload
start: 2026-03-07T09:00:00Z
compat: reloader
operator: {enable-csi-integration: true}
given:
  - manifests/csi-crds.yaml
  - {apiVersion: secrets-store.csi.x-k8s.io/v1, kind: SecretProviderClass, metadata: {name: vault}}
  - {apiVersion: secrets-store.csi.x-k8s.io/v1, kind: SecretProviderClassPodStatus, metadata: {name: a}}
  - {apiVersion: secrets-store.csi.x-k8s.io/v1, kind: SecretProviderClassPodStatus, metadata: {name: b}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - {name: main, image: "web:1", volumeMounts: [{name: vault, mountPath: /vault}]}
          volumes:
            - name: vault
              csi: {driver: secrets-store.csi.k8s.io, volumeAttributes: {secretProviderClass: vault}}
steps:
  - operator: stop
  - patch:
      object: secretproviderclasspodstatus/a
      status: {secretProviderClassName: vault, objects: [{id: secret/db, version: "1"}]}
  - patch:
      object: secretproviderclasspodstatus/b
      status: {secretProviderClassName: vault, objects: [{id: secret/db, version: "1"}]}
  - operator: start
  - wait: 1m
  - expect: {restarts: {deployment/web: 0}}
  - patch:
      object: secretproviderclasspodstatus/a
      status: {secretProviderClassName: vault, objects: [{id: secret/db, version: "2"}]}
  - wait: 30s
  - patch:
      object: secretproviderclasspodstatus/b
      status: {secretProviderClassName: vault, objects: [{id: secret/db, version: "2"}]}
  - wait: 1m
  - operator: crash
  - operator: start
  - wait: 1m
  - expect:
      restarts: {deployment/web: 1}
      objects:
        - object: deployment/web
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_VAULT_SECRETPROVIDERCLASS, value: c3a8de5c98372a907b5aebf045caff67ed6d7065}]}]}}}
  - patch: {object: secretproviderclass/vault, metadata: {annotations: {reloader.stakater.com/ignore: "true"}}}
  - patch:
      object: secretproviderclasspodstatus/a
      status: {secretProviderClassName: vault, objects: [{id: secret/db, version: "3"}]}
  - patch:
      object: secretproviderclasspodstatus/b
      status: {secretProviderClassName: vault, objects: [{id: secret/db, version: "3"}]}
  - wait: 1m
  - expect: {restarts: {deployment/web: 1}}
