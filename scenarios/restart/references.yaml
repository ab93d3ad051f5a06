# Which edits count: those to what a container reads, down to the key.
apiVersion: davit.dev/v1
kind: Scenario
name: variables count by key, in init containers too
given: [manifests/pair.yaml, manifests/environment.yaml]
steps:
  - patch: {object: configmap/settings, data: {b: second}}
  - settle: 1m
  - expect: {restarts: {deployment/one-key: 0, deployment/all-keys: 1, deployment/init: 0}}
  - patch: {object: secret/tokens, stringData: {b: second}}
  - settle: 1m
  - expect: {restarts: {deployment/one-key: 0, deployment/all-keys: 2, deployment/init: 1}}
  - patch: {object: configmap/settings, data: {a: second}}
  - settle: 1m
  - expect: {restarts: {deployment/one-key: 1, deployment/all-keys: 3, deployment/init: 2}}
  - patch: {object: secret/tokens, stringData: {a: second}}
  - settle: 1m
  - expect: {restarts: {deployment/one-key: 2, deployment/all-keys: 4, deployment/init: 3}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: volumes count whole, or by their items
given: [manifests/pair.yaml, manifests/volumes.yaml]
steps:
  - patch: {object: configmap/settings, data: {b: second}}
  - settle: 1m
  - expect: {restarts: {deploy/whole: 1, deploy/items: 0, deploy/projected: 1, deploy/init-mount: 1}}
  - patch: {object: secret/tokens, stringData: {b: second}}
  - settle: 1m
  - expect: {restarts: {deploy/whole: 2, deploy/items: 0, deploy/projected: 1, deploy/init-mount: 1}}
  - patch: {object: configmap/settings, data: {a: second}}
  - settle: 1m
  - expect: {restarts: {deploy/whole: 3, deploy/items: 1, deploy/projected: 2, deploy/init-mount: 2}}
  - patch: {object: secret/tokens, stringData: {a: second}}
  - settle: 1m
  - expect: {restarts: {deploy/whole: 4, deploy/items: 2, deploy/projected: 3, deploy/init-mount: 2}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: subPath counts what it shows, and subPathExpr the whole volume
given: [manifests/pair.yaml, manifests/subpaths.yaml]
steps:
  - patch: {object: configmap/settings, data: {b: second}}
  - patch: {object: secret/tokens, stringData: {b: second}}
  - settle: 1m
  - expect: {restarts: {deployment/file: 0, deployment/directory: 0, deployment/expression: 1}}
  - patch: {object: configmap/settings, data: {a: second}}
  - settle: 1m
  - expect: {restarts: {deployment/file: 1, deployment/directory: 1, deployment/expression: 2}}
  - patch: {object: secret/tokens, stringData: {a: second}}
  - settle: 1m
  - expect: {restarts: {deployment/file: 2, deployment/directory: 1, deployment/expression: 2}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: binaryData reaches volumes, but not the environment
given: [manifests/pair.yaml, manifests/environment.yaml, manifests/volumes.yaml]
steps:
  - patch: {object: configmap/settings, binaryData: {logo: AAEC}}
  - settle: 1m
  - patch: {object: configmap/settings, binaryData: {logo: AwQF}}
  - settle: 1m
  - expect: {restarts: {deploy/whole: 2, deploy/projected: 2, deploy/items: 0, deploy/all-keys: 0}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: unmounted volumes, pull secrets and mount credentials do not count
given: [manifests/pair.yaml, manifests/bystanders.yaml]
steps:
  - expect: {metrics: {'davit_restart_workloads{state="current"}': 2}}
  - patch: {object: configmap/settings, data: {a: second}}
  - patch: {object: secret/tokens, stringData: {a: second}}
  - wait: 1h
  - expect:
      restarts: {deployment/unmounted: 0, deployment/credentials: 0}
      writes: 0
---
apiVersion: davit.dev/v1
kind: Scenario
name: labels, annotations, unread keys and namesakes do not count
given: [manifests/web.yaml]
steps:
  - expect: {current: [deployment/web]}
  - patch: {object: configmap/app, metadata: {labels: {team: a}, annotations: {note: b}}}
  - patch: {object: secret/db, stringData: {unread: second, added: first}}
  - apply:
      - {apiVersion: v1, kind: Secret, metadata: {name: app}, stringData: {level: debug}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: shop}, data: {level: debug}}
  - wait: 1h
  - expect: {restarts: {deployment/web: 0}, writes: 0}
---
apiVersion: davit.dev/v1
kind: Scenario
name: an optional config or key that appears or goes is a change
given: [manifests/optional.yaml]
steps:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: extra}, data: {other: first}}
  - settle: 1m
  - expect: {restarts: {deploy/optional-env: 1, deploy/optional-key: 0, deploy/optional-volume: 1}}
  - patch: {object: configmap/extra, data: {flag: ""}}
  - settle: 1m
  - expect: {restarts: {deploy/optional-env: 2, deploy/optional-key: 1, deploy/optional-volume: 2}}
  - delete: configmap/extra
  - settle: 1m
  - expect: {restarts: {deploy/optional-env: 3, deploy/optional-key: 2, deploy/optional-volume: 3}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: an immutable config counts when it is created again with other content
given: [manifests/web.yaml]
steps:
  - patch: {object: configmap/app, immutable: true}
  - patch: {object: configmap/app, data: {level: debug}}
    rejected: field is immutable
  - wait: 1h
  - expect: {restarts: {deployment/web: 0}}
  - delete: configmap/app
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, immutable: true, data: {level: debug}}
  - settle: 1m
  - expect: {restarts: {deployment/web: 1}, current: [deployment/web]}
