# davit.dev/restart-after.
apiVersion: davit.dev/v1
kind: Scenario
name: a follower starts when the workload before it is healthy, and is held if that fails
given: [manifests/shop.yaml]
always: {unfinished: {max: 1}}
steps:
  - patch: {object: deployment/api, metadata: {annotations: {davit.dev/restart-after: deployment/web}}}
  - pods: {object: deployment/web, startup: 30s}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 20s
  - expect:
      restarts: {deployment/web: 1, deployment/api: 0}
      events: [{object: deployment/api, reason: AwaitingWorkload, message: deployment/web}]
      metrics: {'davit_restart_held{reason="after"}': 1}
  - operator: crash
  - operator: start
  - wait: 44s
  - expect: {restarts: {deployment/api: 0}}
  - wait: 1s
  - expect: {restarts: {deployment/*: 1}}

  - pods: {object: deployment/web, ready: false}
  - patch: {object: configmap/app, data: {level: typo}}
  - wait: 1h
  - expect:
      restarts: {deployment/web: 2, deployment/api: 1}
      events:
        - {object: deployment/web, reason: RolloutFailed, count: 1}
        - {object: deployment/api, reason: RestartHeld, message: deployment/web, count: 1}
      explain: {deployment/api: [deployment/web, failed]}
  - name: the correction reaches both, in order
    patch: {object: configmap/app, data: {level: warn}}
  - wait: 5s
  - pods: {object: deployment/web, ready: true}
  - settle: 5m
  - expect: {restarts: {deployment/web: 3, deployment/api: 2}, current: deployment/*}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a follower waits for each of several, through their windows and in other namespaces
given:
  - manifests/shop.yaml
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: db, namespace: data}, data: {pool: "10"}}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db, namespace: data, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: db}}
      template:
        metadata: {labels: {app: db}}
        spec: {containers: [{name: main, image: "db:1", envFrom: [configMapRef: {name: db}]}]}
steps:
  - patch: {object: deployment/api, metadata: {annotations: {davit.dev/restart-after: "data/sts/db, Deployment/web"}}}
  - patch: {object: deployment/web, metadata: {annotations: {davit.dev/restart-window: 0 1 * * * 1h}}}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 59m
  - expect: {restarts: {deployment/*: 0}}
  - pods: {object: data/statefulset/db, startup: 5m}
  - patch: {object: data/configmap/db, data: {pool: "20"}}
  - wait: 5m4s
  - expect: {restarts: {data/statefulset/db: 1, deployment/web: 1, deployment/api: 0}}
  - wait: 1s
  - expect: {restarts: {deployment/api: 1}}

  - name: a follower needs no restart of the others, only their health
    patch: {object: deployment/api, metadata: {annotations: {davit.dev/restart-after: data/sts/db}}}
  - delete: data/pod/db-0
  - patch: {object: configmap/app, data: {level: warn}}
  - wait: 4m59s
  - expect: {restarts: {deployment/api: 1}}
  - wait: 1s
  - expect: {restarts: {data/statefulset/db: 1, deployment/api: 2}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a cycle and an unknown workload are reported, and hold nothing up
given: [manifests/shop.yaml, ../restart/manifests/queue.yaml, ../restart/manifests/agent.yaml]
steps:
  - patch: {object: deployment/api, metadata: {annotations: {davit.dev/restart-after: deployment/web}}}
  - patch: {object: deployment/web, metadata: {annotations: {davit.dev/restart-after: deployment/api statefulset/queue}}}
  - patch: {object: daemonset/agent, metadata: {annotations: {davit.dev/restart-after: deployment/wbe}}}
  - pods: {object: statefulset/queue, startup: 30s}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 1m
  - name: web's link to queue is not part of the cycle, so it counts
    expect: {restarts: {daemonset/agent: 1, statefulset/queue: 1, deployment/api: 1, deployment/web: 0}}
  - settle: 5s
  - expect:
      restarts: {deployment/*: 1}
      events:
        - {object: deployment/api, reason: RestartCycle, message: deployment/web, count: 1}
        - {object: deployment/web, reason: RestartCycle, message: deployment/api, count: 1}
        - {object: daemonset/agent, reason: NotFollowed, message: deployment/wbe, count: 1}
        - {object: statefulset/queue, reason: RestartCycle, count: 0}

  - name: once the cycle is broken, the link that is left counts
    patch: {object: deployment/web, metadata: {annotations: {davit.dev/restart-after: null}}}
  - pods: {object: deployment/web, startup: 30s}
  - patch: {object: configmap/app, data: {level: warn}}
  - wait: 1m
  - expect: {restarts: {deployment/web: 2, deployment/api: 1}}
