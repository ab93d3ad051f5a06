# --restart-max-concurrent: how many rollouts run at a time, and what a failed one holds back.
apiVersion: davit.dev/v1
kind: Scenario
name: 200 workloads whose Secrets change at once roll five at a time, across crashes too
backend: memory
operator: {restart-max-concurrent: 5}
given: [manifests/tenants.yaml]
always: {unfinished: {max: 5}}
steps:
  - pods: {object: deployment/tenant-*, startup: 30s}
  - patch: {object: secret/tenant-*, stringData: {token: second}}
  - wait: 10s
  - expect:
      unfinished: 5
      metrics:
        davit_restart_rollouts{state="running"}: 5
        davit_restart_held{reason="turn"}: 195
  - operator: crash
  - operator: start
  - wait: 5m
  - name: a restart lands, and the process dies before it knows
    fault: {verb: patch, resource: deployments, skip: 2, error: crash-after}
  - wait: 30s
  - operator: start
  - settle: 20m
  - expect:
      unfinished: 0
      restarts: {deployment/tenant-*: 1}
      current: deployment/tenant-*
---
apiVersion: davit.dev/v1
kind: Scenario
name: places go to who came first, and only to restarts that can roll
operator: {restart-max-concurrent: 1}
given: [manifests/shop.yaml, manifests/mail.yaml, ../restart/manifests/queue.yaml, ../restart/manifests/agent.yaml]
steps:
  - name: someone else's rollout takes no place
    pods: {object: deployment/mail, startup: 5m}
  - patch: {object: deployment/mail, spec: {template: {spec: {containers: [{name: main, image: "mail:2"}]}}}}
  - name: nor do an OnDelete DaemonSet, a paused Deployment, or the pods below a partition
    patch: {object: daemonset/agent, spec: {updateStrategy: {type: OnDelete, rollingUpdate: null}}}
  - patch: {object: deployment/api, spec: {paused: true}}
  - patch: {object: statefulset/queue, spec: {updateStrategy: {rollingUpdate: {partition: 1}}}}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 5s
  - expect: {restarts: {daemonset/agent: 1, deployment/api: 1, statefulset/queue: 1, deployment/web: 1}}
  - delete: [daemonset/agent, statefulset/queue]
  - patch: {object: deployment/api, spec: {paused: false}}
  - wait: 5m

  - name: api takes the place; web comes before mail, whose Secret changes later
    pods: {object: deployment/api, startup: 30s}
  - pods: {object: deployment/web, startup: 30s}
  - patch: {object: configmap/app, data: {level: warn}}
  - wait: 10s
  - patch: {object: secret/smtp, stringData: {password: second}}
  - wait: 54s
  - expect:
      restarts: {deployment/api: 2, deployment/web: 1, deployment/mail: 0}
      explain: {deployment/mail: turn}
  - wait: 1s
  - expect: {restarts: {deployment/web: 2, deployment/mail: 0}}
  - wait: 1m
  - expect: {restarts: {deployment/mail: 1}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a failed rollout holds back the rest of its change until the config is corrected, across a crash too
operator: {restart-max-concurrent: 1}
given: [manifests/shop.yaml, manifests/mail.yaml]
steps:
  - patch: {object: deployment/api, spec: {progressDeadlineSeconds: 120}}
  - pods: {object: deployment/api, ready: false}
  - patch: {object: configmap/app, data: {level: typo}}
  - wait: 1m
  - patch: {object: secret/smtp, stringData: {password: second}}
  - wait: 1m
  - expect:
      restarts: {deployment/api: 1, deployment/web: 0, deployment/mail: 0}
      events: [{reason: RolloutFailed, count: 0}]
  - name: at its deadline api gives its place up, to the unrelated change only
    wait: 5s
  - expect:
      restarts: {deployment/web: 0, deployment/mail: 1}
      events:
        - {object: deployment/api, reason: RolloutFailed, count: 1}
        - {object: deployment/web, reason: RestartHeld, message: deployment/api, count: 1}
      metrics:
        davit_restart_rollouts{state="failed"}: 1
        davit_restart_held{reason="failure"}: 1
  - operator: crash
  - operator: start
  - wait: 1h
  - expect:
      restarts: {deployment/api: 1, deployment/web: 0}
      events: [{reason: RolloutFailed, count: 1}]
      explain: {deployment/web: deployment/api}

  - name: the correction goes to api first
    patch: {object: configmap/app, data: {level: debug}}
  - wait: 5s
  - pods: {object: deployment/api, ready: true, startup: 30s}
  - expect: {restarts: {deployment/api: 2, deployment/web: 0}}
  - settle: 5m
  - expect:
      restarts: {deployment/api: 2, deployment/web: 1}
      current: deployment/*
      metrics: {'davit_restart_rollouts{state="failed"}': 0, davit_restart_held: 0}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a hold also ends when the failed workload recovers, opts out or is deleted, but not by an undo
operator: {restart-max-concurrent: 1, restart-progress-deadline: 2m}
given: [manifests/shop.yaml, ../restart/manifests/agent.yaml]
steps:
  - name: a DaemonSet has no deadline of its own, so the flag's applies
    pods: {object: daemonset/agent, ready: false}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 2m5s
  - expect:
      restarts: {daemonset/agent: 1, deployment/*: 0}
      events: [{object: daemonset/agent, reason: RolloutFailed}]
  - pods: {object: daemonset/agent, ready: true}
  - settle: 10s
  - expect: {restarts: {daemonset/agent: 1, deployment/*: 1}}

  - pods: {object: daemonset/agent, ready: false}
  - patch: {object: configmap/app, data: {level: warn}}
  - wait: 1h
  - expect: {restarts: {daemonset/agent: 2, deployment/*: 1}}
  - pods: {object: deployment/api, ready: false}
  - patch: {object: daemonset/agent, metadata: {annotations: {davit.dev/restart: null}}}
  - wait: 1h
  - expect: {restarts: {deployment/api: 2, deployment/web: 1}}

  - name: going back to the old pods, or to none, says nothing about the new content
    undo: deployment/api
  - wait: 1h
  - expect: {restarts: {deployment/web: 1}}
  - patch: {object: deployment/api, spec: {replicas: 0}}
  - wait: 1h
  - expect: {restarts: {deployment/web: 1}}
  - delete: deployment/api
  - settle: 10s
  - expect: {restarts: {deployment/web: 2}, current: deployment/web}
