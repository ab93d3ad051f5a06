# When a restart comes: after the grace period, or at the maximum delay.
apiVersion: davit.dev/v1
kind: Scenario
name: a ConfigMap and a Secret edited 3s apart restart once, 5s after the second
given: [manifests/web.yaml]
steps:
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 3s
  - patch: {object: secret/db, stringData: {password: second}}
  - wait: 4999ms
  - expect: {restarts: {deployment/web: 0}}
  - wait: 1ms
  - expect: {restarts: {deployment/web: 1}}
  - wait: 1h
  - expect: {restarts: {deployment/web: 1}, current: [deployment/web]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: edits that keep coming restart at the maximum delay
operator: {restart-grace-period: 30s} # The maximum delay is 1m by default.
given: [manifests/web.yaml]
steps:
  - patch: {object: configmap/app, data: {level: one}}
  - wait: 25s
  - patch: {object: configmap/app, data: {level: two}}
  - wait: 25s
  - patch: {object: configmap/app, data: {level: three}}
  - wait: 9999ms
  - expect: {restarts: {deployment/web: 0}}
  - wait: 1ms
  - expect: {restarts: {deployment/web: 1}, current: [deployment/web]}
  - name: the next edit begins a new burst
    patch: {object: configmap/app, data: {level: four}}
  - wait: 29999ms
  - expect: {restarts: {deployment/web: 1}}
  - wait: 1ms
  - expect: {restarts: {deployment/web: 2}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: an edit of an unread key does not put a restart off
given: [manifests/web.yaml]
steps:
  - patch: {object: secret/db, stringData: {password: second}}
  - wait: 4s
  - patch: {object: secret/db, stringData: {unread: second}}
  - wait: 1s
  - expect: {restarts: {deployment/web: 1}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: an edit that is undone within the grace period is no change
given: [manifests/web.yaml]
steps:
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 4999ms
  - patch: {object: configmap/app, data: {level: info}}
  - wait: 1h
  - expect: {restarts: {deployment/web: 0}, current: [deployment/web]}
  - name: undone just too late, it is two changes
    patch: {object: configmap/app, data: {level: debug}}
  - wait: 5s
  - patch: {object: configmap/app, data: {level: info}}
  - wait: 1h
  - expect: {restarts: {deployment/web: 2}, current: [deployment/web]}
