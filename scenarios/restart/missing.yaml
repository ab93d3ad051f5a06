# No restart is made while new pods could not start.
apiVersion: davit.dev/v1
kind: Scenario
name: a mounted ConfigMap that is deleted and created again restarts only if its data differs
given: [manifests/pair.yaml, manifests/volumes.yaml]
steps:
  - delete: configmap/settings
  - wait: 1h
  - expect:
      restarts: {deployment/whole: 0}
      events: [{object: deployment/whole, reason: ConfigMissing, message: configmap/settings, count: 1}]
  - apply: manifests/pair.yaml
  - wait: 1h
  - expect: {restarts: {deployment/whole: 0}}
  - delete: configmap/settings
  - wait: 1h
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: first, b: second}}
  - wait: 1h
  - expect: {restarts: {deployment/whole: 1, deployment/items: 0}, current: [deployment/whole]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a missing key holds back the restart for another config, also across a crash
given: [manifests/web.yaml]
steps:
  - patch: {object: secret/db, data: {password: null}}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 1h
  - operator: crash
  - operator: start
  - wait: 1h
  - expect:
      restarts: {deployment/web: 0}
      events: [{object: deployment/web, reason: ConfigMissing, message: key password of secret/db}]
      metrics: {'davit_restart_workloads{state="blocked"}': 1}
  - patch: {object: secret/db, stringData: {password: first}}
  - settle: 1m
  - expect: {restarts: {deployment/web: 1}, current: [deployment/web]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a workload that is applied before its config starts with it, and needs no restart
given: [manifests/api.yaml]
steps:
  - wait: 1m
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {level: info}}
  - wait: 1h
  - expect: {restarts: {deployment/api: 0}, current: [deployment/api]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: reload-on-delete restarts although a required config is missing
operator: {reload-on-delete: true}
given: [manifests/web.yaml]
steps:
  - delete: configmap/app
  - wait: 1h
  - expect:
      restarts: {deployment/web: 1}
      events: [{object: deployment/web, reason: Restarted, message: configmap/app was deleted}]
