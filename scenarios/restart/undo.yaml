# `kubectl rollout undo` brings an old template back, and for a Deployment its old record too.
apiVersion: davit.dev/v1
kind: Scenario
name: an undo of a finished restart only repairs the record
given: [manifests/web.yaml, manifests/queue.yaml]
steps:
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 1m
  - expect:
      restarts: {deployment/web: 1, statefulset/queue: 1}
      current: [deployment/web, statefulset/queue]
  - undo: deployment/web
  - undo: statefulset/queue
  - wait: 1h
  - expect: {writes: 2, rollouts: {deployment/web: 2, statefulset/queue: 2}}
  - operator: crash
  - operator: start
  - wait: 1h
  - expect:
      restarts: {deployment/web: 1, statefulset/queue: 1}
      current: [deployment/web, statefulset/queue]
---
apiVersion: davit.dev/v1
kind: Scenario
name: an undo of a restart that is half done restarts once more
given: [manifests/web.yaml, manifests/queue.yaml]
steps:
  - pods: {object: deployment/web, startup: 30s}
  - pods: {object: statefulset/queue, startup: 30s}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 15s
  - undo: deployment/web
  - undo: statefulset/queue
  - wait: 1h
  - expect:
      restarts: {deployment/web: 2, statefulset/queue: 2}
      current: [deployment/web, statefulset/queue]
---
apiVersion: davit.dev/v1
kind: Scenario
name: an undo while the operator is down restarts once more
given: [manifests/web.yaml, manifests/queue.yaml]
steps:
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 1m
  - operator: crash
  - undo: deployment/web
  - undo: statefulset/queue
  - operator: start
  - wait: 1h
  - expect:
      restarts: {deployment/web: 2, statefulset/queue: 2}
      current: [deployment/web, statefulset/queue]
---
apiVersion: davit.dev/v1
kind: Scenario
name: davit stops fighting whatever puts the template back three times
given: [manifests/web.yaml]
steps:
  - pods: {object: deployment/web, startup: 1m}
  - patch: {object: configmap/app, data: {level: warn}}
  - wait: 5s
  - &put-back
    patch: {object: deployment/web, spec: {template: {metadata: {annotations: null}}}}
  - wait: 5s
  - *put-back
  - wait: 5s
  - expect: {restarts: {deployment/web: 3}, events: [{reason: RestartReverted, count: 0}]}
  - *put-back
  - wait: 1h
  - expect:
      restarts: {deployment/web: 3}
      events: [{object: deployment/web, reason: RestartReverted, count: 1}]
      metrics: {'davit_restart_workloads{state="contested"}': 1}
  - name: the next change gets a new try
    patch: {object: configmap/app, data: {level: debug}}
  - wait: 1h
  - expect: {restarts: {deployment/web: 4}, current: [deployment/web]}
