# What outlives the operator: the record on each workload, and the key of its digests.
apiVersion: davit.dev/v1
kind: Scenario
name: an operator that starts again restarts only what was edited while it was down
given: [manifests/web.yaml, manifests/api.yaml]
steps:
  - operator: stop
  - expect: {writes: 3} # the key and two records
  - operator: start
  - wait: 1h
  - name: nothing was edited
    expect: {restarts: {deployment/web: 0, deployment/api: 0}, writes: 0}
  - operator: stop
  - patch: {object: secret/db, stringData: {password: second}}
  - wait: 1h
  - operator: start
  - wait: 1h
  - expect:
      restarts: {deployment/web: 1, deployment/api: 0}
      current: [deployment/web]
      events: [{object: deployment/web, reason: Restarted, message: secret/db changed (key password), count: 1}]
---
apiVersion: davit.dev/v1
kind: Scenario
name: a crash within the grace period loses no restart, and one after it repeats none
given: [manifests/web.yaml, manifests/queue.yaml]
steps:
  - pods: {object: deployment/web, startup: 30s}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 2s
  - operator: crash
  - operator: start
  - wait: 10s
  - expect: {restarts: {deployment/web: 1, statefulset/queue: 1}}
  - name: in the middle of the rollout
    operator: crash
  - operator: start
  - wait: 1h
  - expect:
      restarts: {deployment/web: 1, statefulset/queue: 1}
      current: [deployment/web, statefulset/queue]
---
apiVersion: davit.dev/v1
kind: Scenario
name: a lost digest key does not roll the fleet
given: [manifests/web.yaml, manifests/queue.yaml, manifests/agent.yaml]
steps:
  - operator: stop
  - delete: secret/davit-digest-key
  - operator: start
  - wait: 1h
  - expect:
      objects: [{object: secret/davit-digest-key, type: Opaque}]
      rollouts: {deployment/web: 0, statefulset/queue: 0, daemonset/agent: 0}
  - name: the new records work
    operator: crash
  - patch: {object: configmap/app, data: {level: debug}}
  - operator: start
  - settle: 1m
  - expect: {restarts: {deployment/web: 1, statefulset/queue: 1, daemonset/agent: 1}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a workload with no record, or one in an unknown format, is adopted without a restart
given: [manifests/web.yaml, manifests/api.yaml]
steps:
  - operator: stop
  - patch: {object: deployment/web, metadata: {annotations: {davit.dev/restart-record: null}}}
  - patch: {object: deployment/api, metadata: {annotations: {davit.dev/restart-record: '{"v":99}'}}}
  - patch: {object: configmap/app, data: {level: warn}}
  - operator: start
  - wait: 1h
  - expect: {restarts: {deployment/web: 0, deployment/api: 0}}
  - patch: {object: configmap/app, data: {level: debug}}
  - settle: 1m
  - expect: {restarts: {deployment/web: 1, deployment/api: 1}}
