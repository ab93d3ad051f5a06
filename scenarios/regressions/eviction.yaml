apiVersion: davit.dev/v1
kind: Scenario
name: a custom kind leaves the pods of a Deployment with the same label alone
backend: memory
operator: {restart-kind: example.com/v1/Herd=spec.template}
given:
  - manifests/herd-crd.yaml
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: example.com/v1
    kind: Herd
    metadata: {name: db, annotations: {davit.dev/restart: "true", davit.dev/restart-strategy: evict}}
    spec:
      replicas: 3
      
      template:
        metadata: {labels: {app: db}}
        spec: {containers: [{name: main, image: "db:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: exporter}
    spec:
      replicas: 2
      selector: {matchLabels: {app: db, role: exporter}}
      template:
        metadata: {labels: {app: db, role: exporter}}
        spec: {containers: [{name: main, image: "x:1"}]}
steps:
  - patch: {object: configmap/app, data: {mode: v1}}
  - wait: 10m
  - expect: {evictions: {deployment/exporter: 0}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a selector that finds no pod is no restart, and says so
backend: memory
operator: {restart-kind: example.com/v1/Herd=spec.template}
given:
  - manifests/herd-crd.yaml
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: example.com/v1
    kind: Herd
    metadata: {name: db, annotations: {davit.dev/restart: "true", davit.dev/restart-strategy: evict}}
    spec:
      replicas: 3
      selector: {matchLabels: {other: label}}
      template:
        metadata: {labels: {app: db}}
        spec: {containers: [{name: main, image: "db:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - patch: {object: configmap/app, data: {mode: v1}}
  - wait: 10m
  - expect:
      restarts: {herd/db: 0}
      events: [{reason: WriteRefused, message: there is nothing to evict, count: 1}]
  - patch: {object: herd/db, metadata: {annotations: {davit.dev/restart-strategy: rollout}}}
  - wait: 1m
  - expect: {current: herd/db}
---
apiVersion: davit.dev/v1
kind: Scenario
name: the eviction of a kind with no replicas ends though it shrinks
backend: memory
operator: {restart-kind: example.com/v1/Herd=spec.template}
given:
  - manifests/herd-crd.yaml
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: example.com/v1
    kind: Herd
    metadata: {name: db, annotations: {davit.dev/restart: "true", davit.dev/restart-strategy: evict}}
    spec:
      replicas: 3
      template:
        metadata: {labels: {app: db}}
        spec: {containers: [{name: main, image: "db:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - pods: {object: herd/db, startup: 1m}
  - patch: {object: configmap/app, data: {mode: v1}}
  - wait: 10s
  - patch: {object: herd/db, spec: {replicas: null}}
  - settle: 1h
  - expect: {current: herd/db}
