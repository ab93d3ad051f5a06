# An API server that goes away, and watches that break.
apiVersion: davit.dev/v1
kind: Scenario
name: a restart outlives an API outage
given: [manifests/web.yaml]
steps:
  - patch: {object: configmap/app, data: {level: debug}}
  - fault: {error: unavailable, for: 5m}
  - watch: {resource: configmaps, expire: true}
  - watch: {resource: deployments, expire: true}
  - wait: 4m
  - expect: {restarts: {deployment/web: 0}}
  - wait: 1h
  - expect: {restarts: {deployment/web: 1}, current: [deployment/web]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: an operator that starts while it is throttled catches up
given: [manifests/web.yaml]
steps:
  - operator: crash
  - patch: {object: configmap/app, data: {level: debug}}
  - fault: {error: throttled, skip: 1, for: 2m}
  - operator: start
  - wait: 1m
  - expect: {restarts: {deployment/web: 0}}
  - wait: 1h
  - expect: {restarts: {deployment/web: 1}, current: [deployment/web]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a new list after an expired watch finds the edit that was lost, and nothing else
given: [manifests/web.yaml, manifests/api.yaml]
steps:
  - watch: {resource: secrets, lag: 1h}
  - patch: {object: secret/db, stringData: {password: second}}
  - wait: 1m
  - expect: {restarts: {deployment/web: 0}}
  - watch: {resource: secrets, lag: 0s, expire: true}
  - watch: {resource: configmaps, expire: true}
  - watch: {resource: deployments, expire: true}
  - settle: 1m
  - expect: {restarts: {deployment/web: 1, deployment/api: 0}, current: [deployment/web]}
