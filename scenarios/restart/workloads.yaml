# Which workloads davit restarts.
apiVersion: davit.dev/v1
kind: Scenario
name: Deployments, StatefulSets and DaemonSets restart
given: [manifests/web.yaml, manifests/queue.yaml, manifests/agent.yaml]
steps:
  - expect: {rollouts: {deployment/web: 0, statefulset/queue: 0, daemonset/agent: 0}}
  - patch: {object: configmap/app, data: {level: debug}}
  - settle: 1m
  - expect:
      restarts: {deployment/web: 1, statefulset/queue: 1, daemonset/agent: 1}
      current: [deployment/web, statefulset/queue, daemonset/agent]
      writes: 3 # Record and trigger go in one patch.
---
apiVersion: davit.dev/v1
kind: Scenario
name: only a workload that has opted in restarts
given: [manifests/web.yaml, manifests/api.yaml]
steps:
  - patch: {object: deployment/api, metadata: {annotations: {davit.dev/restart: null}}}
  - patch: {object: configmap/app, data: {level: warn}}
  - wait: 1h
  - expect: {restarts: {deployment/web: 1, deployment/api: 0}}
  - name: opting out drops a restart that is waiting
    patch: {object: configmap/app, data: {level: debug}}
  - patch: {object: deployment/web, metadata: {annotations: {davit.dev/restart: "false"}}}
  - wait: 1h
  - expect: {restarts: {deployment/web: 1, deployment/api: 0}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a workload that is created with the opt-in never gets a second revision
given: [manifests/web.yaml]
always:
  rollouts: {deployment/api: 0, statefulset/queue: 0, daemonset/agent: 0}
steps:
  - apply: [manifests/api.yaml, manifests/queue.yaml, manifests/agent.yaml]
  - wait: 1h
  - operator: crash
  - operator: start
  - wait: 1h
  - expect: {current: [deployment/api, statefulset/queue, daemonset/agent]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a workload that is deleted while it waits is left alone, and so is its successor
given: [manifests/web.yaml, manifests/api.yaml]
steps:
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 2s
  - delete: [deployment/web, deployment/api]
  - apply: manifests/api.yaml
  - wait: 1h
  - expect:
      absent: [deployment/web]
      restarts: {deployment/web: 0, deployment/api: 0}
      current: [deployment/api]
