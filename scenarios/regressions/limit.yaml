apiVersion: davit.dev/v1
kind: Scenario
name: workloads that are not at rest when davit starts wait their turn
backend: memory
operator: {restart-max-concurrent: 1}
given: [../fleet/manifests/shop.yaml]
steps:
  - patch: {object: configmap/app, data: {level: a}}
  - wait: 1h
  - operator: crash
  - pods: {object: deployment/*, startup: 2m}
  - patch: {object: deployment/*, spec: {replicas: 3}}
  - patch: {object: configmap/app, data: {level: b}}
  - operator: start
  - wait: 10s
  - expect: {metrics: {'davit_restarts_total': {max: 1}}, restarts: {deployment/web: 1}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a config that returns to that of the last restart gives no place
backend: memory
operator: {restart-max-concurrent: 1}
given: [../fleet/manifests/shop.yaml]
steps:
  - patch: {object: configmap/app, data: {level: a}}
  - wait: 1h
  - patch: {object: configmap/app, data: {level: b}}
  - patch: {object: deployment/*, spec: {template: {spec: {containers: [{name: main, image: "new:2"}]}}}}
  - wait: 1h
  - operator: crash
  - pods: {object: deployment/*, startup: 2m}
  - patch: {object: configmap/app, data: {level: a}}
  - operator: start
  - wait: 10s
  - expect: {unfinished: {max: 1}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a restart that finished long ago is not blamed for an unready pod
backend: memory
operator: {restart-max-concurrent: 1}
given: [../fleet/manifests/shop.yaml]
steps:
  - patch: {object: deployment/api, spec: {template: {spec: {containers: [{name: main, envFrom: null, env: [{name: L, valueFrom: {configMapKeyRef: {name: app, key: level}}}]}]}}}}
  - patch: {object: configmap/app, data: {level: a}}
  - wait: 30d
  - pods: {object: deployment/api, ready: false}
  - patch: {object: deployment/api, spec: {replicas: 3}}
  - operator: stop
  - operator: start
  - wait: 1h
  - patch: {object: configmap/app, data: {other: b}}
  - wait: 1d
  - expect: {restarts: {deployment/web: 2}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a workload that keeps changing gives its place up
backend: memory
operator: {restart-max-concurrent: 1}
given: [../fleet/manifests/shop.yaml, ../fleet/manifests/mail.yaml]
steps:
  - pods: {object: deployment/mail, startup: 5m}
  - patch: {object: secret/smtp, stringData: {password: p0}}
  - wait: 10s
  - patch: {object: configmap/app, data: {level: a}}
  - wait: 4m
  - patch: {object: secret/smtp, stringData: {password: p1}}
  - wait: 4m
  - patch: {object: secret/smtp, stringData: {password: p2}}
  - wait: 4m
  - patch: {object: secret/smtp, stringData: {password: p3}}
  - wait: 4m
  - patch: {object: secret/smtp, stringData: {password: p4}}
  - wait: 4m
  - patch: {object: secret/smtp, stringData: {password: p5}}
  - expect: {restarts: {deployment/api: 1}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a kind that RBAC hides holds no other restart back
backend: memory
operator: {restart-max-concurrent: 5}
given: [../fleet/manifests/shop.yaml]
steps:
  - operator: stop
  - fault: {verb: list, resource: daemonsets, error: forbidden, skip: 1, for: 2h}
  - operator: start
  - patch: {object: configmap/app, data: {level: a}}
  - wait: 1h
  - expect: {restarts: {deployment/web: 1}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a rollout that is scaled down half way does not fail
backend: memory
operator: {restart-max-concurrent: 1}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db, annotations: {davit.dev/restart: "true"}}
    spec:
      replicas: 16
      selector: {matchLabels: {app: db}}
      template:
        metadata: {labels: {app: db}}
        spec: {containers: [{name: main, image: "db:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - pods: {object: statefulset/db, startup: 2m}
  - patch: {object: configmap/app, data: {mode: a}}
  - wait: 15m
  - patch: {object: statefulset/db, spec: {replicas: 8}}
  - wait: 1h
  - expect: {events: [{reason: RolloutFailed, count: 0}]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a paused Rollout takes no place
backend: memory
compat: reloader
operator: {auto-reload-all: true, is-Argo-Rollouts: "true", restart-max-concurrent: 1}
given:
  - ../compat/manifests/rollout-crd.yaml
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: canary}
    spec:
      selector: {matchLabels: {app: canary}}
      template:
        metadata: {labels: {app: canary}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, annotations: {davit.dev/restart-window: "5 * * * * 50m"}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - patch: {object: rollout/canary, spec: {paused: true}}
  - patch: {object: configmap/app, data: {mode: v1}}
  - wait: 3h
  - expect: {restarts: {deployment/web: 1}, events: [{reason: RolloutFailed, count: 0}]}
