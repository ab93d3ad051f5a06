# xing's record, trigger and timing. Its checks fall on each half second.
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 01: checksums are those of xing"
start: 2026-03-07T09:00:00Z
compat: kubernetes-deployment-restart-controller
given:
  - manifests/app.yaml
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: mixed, namespace: shop}, data: {port: "80", Zone: é, rule: "a<b&c\n"}}
  - {apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop}, stringData: {user: ada, pin: "4711", note: ""}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: empty, namespace: shop}}
  - {apiVersion: v1, kind: Secret, metadata: {name: empty, namespace: shop}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: feed, namespace: shop}, data: {page: "a\fb"}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop, annotations: {com.xing.deployment-restart: enabled}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - name: main
              image: web:1
              envFrom:
                - configMapRef: {name: app}
                - configMapRef: {name: mixed}
                - secretRef: {name: db}
                - configMapRef: {name: empty}
                - secretRef: {name: empty}
                - configMapRef: {name: feed}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: newer-go
      namespace: shop
      annotations:
        com.xing.deployment-restart: enabled
        com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/feed":"23e316839313070c"}'
    spec:
      selector: {matchLabels: {app: newer-go}}
      template:
        metadata: {labels: {app: newer-go}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: feed}]}]}
steps:
  - wait: 1m
  - expect:
      restarts: {shop/deployment/*: 0}
      jq:
        - object: shop/deployment/web
          query: .metadata.annotations["com.xing.deployment-restart.applied-config-checksums"] | fromjson
          equals:
            configmap/shop/app: "819cceaa52adb92b"
            configmap/shop/mixed: "508334512a9152f6"
            secret/shop/db: "b0d80b2b7988f6f8"
            configmap/shop/empty: "74234e98afe7498f"
            secret/shop/empty: "74234e98afe7498f"
            configmap/shop/feed: "3897c6b3a8c52bf8"
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 02: a new workload is only recorded"
start: 2026-03-07T09:00:00Z
compat: kubernetes-deployment-restart-controller
given: [manifests/app.yaml]
steps:
  - wait: 200ms
  - apply:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop, annotations: {com.xing.deployment-restart: enabled}}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - wait: 5300ms
  - expect:
      rollouts: {shop/deployment/web: 0}
      objects:
        - object: shop/deployment/web
          metadata:
            annotations:
              com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/app":"819cceaa52adb92b"}'
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 03: an edit restarts at the first check after the window"
start: 2026-03-07T09:00:00Z
compat: kubernetes-deployment-restart-controller
given: [manifests/app.yaml, manifests/xing-web.yaml]
steps:
  - wait: 200ms
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 5299ms
  - expect: {restarts: {shop/deployment/web: 0}}
  - wait: 1ms
  - expect:
      restarts: {shop/deployment/web: 1}
      writes: 1
      objects:
        - object: shop/deployment/web
          metadata:
            annotations:
              com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/app":"c3e46b4d9be12061"}'
          spec: {template: {metadata: {annotations: {com.xing.deployment-restart.timestamp: "Mar  7 09:00:05"}}}}
      metrics: {deployment_restart_controller_deployment_restarts_total: 1}
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 04: a second edit does not move the window"
start: 2026-03-07T09:00:00Z
compat: kubernetes-deployment-restart-controller
given: [manifests/app.yaml, manifests/xing-web.yaml]
steps:
  - wait: 200ms
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 4700ms
  - patch: {object: shop/configmap/app, data: {mode: safe}}
  - wait: 599ms
  - expect: {restarts: {shop/deployment/web: 0}}
  - wait: 1ms
  - expect:
      restarts: {shop/deployment/web: 1}
      objects:
        - object: shop/deployment/web
          metadata:
            annotations:
              com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/app":"b2d29d3e50ef5f71"}'
          spec: {template: {metadata: {annotations: {com.xing.deployment-restart.timestamp: "Mar  7 09:00:05"}}}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 1}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 05: an edit that is undone, or a label, restarts nothing"
start: 2026-03-07T09:00:00Z
compat: kubernetes-deployment-restart-controller
given: [manifests/app.yaml, manifests/xing-web.yaml]
steps:
  - wait: 200ms
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 1800ms
  - patch: {object: shop/configmap/app, data: {mode: fast}}
  - wait: 18s
  - patch: {object: shop/configmap/app, metadata: {labels: {team: shop}}}
  - wait: 1m
  - expect:
      restarts: {shop/deployment/web: 0}
      objects:
        - object: shop/deployment/web
          metadata:
            annotations:
              com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/app":"819cceaa52adb92b"}'
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 06: edits of two configs make one restart"
start: 2026-03-07T09:00:00Z
compat: kubernetes-deployment-restart-controller
given:
  - manifests/app.yaml
  - {apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop}, stringData: {pin: "4711"}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      namespace: shop
      annotations:
        com.xing.deployment-restart: enabled
        com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/app":"819cceaa52adb92b","secret/shop/db":"01ed0c651927011b"}'
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}, secretRef: {name: db}]}]}
steps:
  - wait: 200ms
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 2800ms
  - patch: {object: shop/secret/db, stringData: {pin: "4712"}}
  - wait: 2499ms
  - expect: {restarts: {shop/deployment/web: 0}}
  - wait: 1ms
  - expect:
      restarts: {shop/deployment/web: 1}
      objects:
        - object: shop/deployment/web
          metadata:
            annotations:
              com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/app":"c3e46b4d9be12061","secret/shop/db":"36b194930fec8e75"}'
          spec: {template: {metadata: {annotations: {com.xing.deployment-restart.timestamp: "Mar  7 09:00:05"}}}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 1}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 07: a take-over leaves a current workload as it is"
start: 2026-03-07T09:00:00Z
compat: kubernetes-deployment-restart-controller
given:
  - manifests/app.yaml
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      namespace: shop
      annotations:
        com.xing.deployment-restart: enabled
        com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/app":"819cceaa52adb92b"}'
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata:
          labels: {app: web}
          annotations:
            com.xing.deployment-restart.timestamp: "Mar  1 08:00:00"
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - wait: 1m
  - expect:
      rollouts: {shop/deployment/web: 0}
      objects:
        - object: shop/deployment/web
          metadata:
            annotations:
              com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/app":"819cceaa52adb92b"}'
          spec: {template: {metadata: {annotations: {com.xing.deployment-restart.timestamp: "Mar  1 08:00:00"}}}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 08: a take-over applies a missed change"
start: 2026-03-07T09:00:00Z
compat: kubernetes-deployment-restart-controller
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: shop}, data: {mode: slow}}
  - manifests/xing-web.yaml
steps:
  - wait: 1m
  - expect:
      restarts: {shop/deployment/web: 1}
      objects:
        - object: shop/deployment/web
          metadata:
            annotations:
              com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/app":"c3e46b4d9be12061"}'
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 09: a dropped reference leaves the record"
start: 2026-03-07T09:00:00Z
compat: kubernetes-deployment-restart-controller
given: [manifests/app.yaml, manifests/xing-web.yaml]
steps:
  - patch: {object: shop/deployment/web, spec: {template: {spec: {containers: [{name: main, envFrom: null}]}}}}
  - wait: 1m
  - expect:
      restarts: {shop/deployment/web: 0}
      objects:
        - object: shop/deployment/web
          metadata: {annotations: {com.xing.deployment-restart.applied-config-checksums: '{}'}}
          spec: {template: {metadata: {annotations: {com.xing.deployment-restart.timestamp: null}}}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 10: a Secret volume does not count"
start: 2026-03-07T09:00:00Z
compat: kubernetes-deployment-restart-controller
given:
  - manifests/app.yaml
  - {apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop}, stringData: {pin: "4711"}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      namespace: shop
      annotations:
        com.xing.deployment-restart: enabled
        com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/app":"819cceaa52adb92b"}'
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - {name: main, image: "web:1", envFrom: [configMapRef: {name: app}], volumeMounts: [{name: db, mountPath: /db}]}
          volumes: [{name: db, secret: {secretName: db}}]
steps:
  - patch: {object: shop/secret/db, stringData: {pin: "4712"}}
  - wait: 1m
  - expect:
      restarts: {shop/deployment/web: 0}
      objects:
        - object: shop/deployment/web
          metadata:
            annotations:
              com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/app":"819cceaa52adb92b"}'
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 11: the window opens when a missing config arrives"
start: 2026-03-07T09:00:00Z
compat: kubernetes-deployment-restart-controller
given:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop, annotations: {com.xing.deployment-restart: enabled}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - wait: 10200ms
  - apply: manifests/app.yaml
  - wait: 1800ms
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 3499ms
  - expect: {restarts: {shop/deployment/web: 0}}
  - wait: 1ms
  - expect:
      restarts: {shop/deployment/web: 1}
      objects:
        - object: shop/deployment/web
          metadata:
            annotations:
              com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/app":"c3e46b4d9be12061"}'
          spec: {template: {metadata: {annotations: {com.xing.deployment-restart.timestamp: "Mar  7 09:00:15"}}}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 1}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 12: a config that comes back with other content restarts"
start: 2026-03-07T09:00:00Z
compat: kubernetes-deployment-restart-controller
given: [manifests/app.yaml, manifests/xing-web.yaml]
steps:
  - delete: shop/configmap/app
  - wait: 1m
  - expect:
      restarts: {shop/deployment/web: 0}
      objects:
        - object: shop/deployment/web
          metadata:
            annotations:
              com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/app":"819cceaa52adb92b"}'
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: shop}, data: {mode: slow}}
  - wait: 1m
  - expect:
      restarts: {shop/deployment/web: 1}
      objects:
        - object: shop/deployment/web
          metadata:
            annotations:
              com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/app":"c3e46b4d9be12061"}'
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 13: a record of null reads as empty"
start: 2026-03-07T09:00:00Z
compat: kubernetes-deployment-restart-controller
given:
  - manifests/app.yaml
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      namespace: shop
      annotations:
        com.xing.deployment-restart: enabled
        com.xing.deployment-restart.applied-config-checksums: "null"
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - wait: 1m
  - expect:
      restarts: {shop/deployment/web: 0}
      metrics: {davit_ready: 1}
      objects:
        - object: shop/deployment/web
          metadata:
            annotations:
              com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/app":"819cceaa52adb92b"}'
