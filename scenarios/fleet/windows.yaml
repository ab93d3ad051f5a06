# davit.dev/restart-window.
apiVersion: davit.dev/v1
kind: Scenario
name: a certificate that is renewed by day restarts its workload once, in the next window
start: 2030-01-01T14:00:00Z
given: [manifests/mail.yaml]
steps:
  - patch: {object: deployment/mail, metadata: {annotations: {davit.dev/restart-window: 0 2 * * * 1h}}}
  - patch: {object: secret/smtp, stringData: {password: second}}
  - wait: 6h
  - expect: &waiting
      restarts: {deployment/mail: 0}
      events: [{object: deployment/mail, reason: AwaitingWindow, message: "02:00"}]
      metrics: {'davit_restart_held{reason="window"}': 1}
      explain: {deployment/mail: [secret/smtp, "02:00"]}
  - name: at 20:00 the operator restarts
    operator: start
  - wait: 5h59m59s
  - expect: *waiting
  - wait: 1s
  - expect:
      restarts: {deployment/mail: 1}
      current: deployment/mail
      metrics: {davit_restart_held: 0}

  - name: one that falls due in the window's last second begins, and may outlast it
    wait: 59m54s
  - pods: {object: deployment/mail, startup: 1m}
  - patch: {object: secret/smtp, stringData: {password: third}}
  - wait: 5s
  - expect: {restarts: {deployment/mail: 2}, unfinished: 1}
  - name: the next is too late, and the operator is down for all of the window after it
    patch: {object: secret/smtp, stringData: {password: fourth}}
  - wait: 22h
  - operator: stop
  - wait: 2h1s
  - operator: start
  - wait: 22h59m
  - expect: {restarts: {deployment/mail: 2}}
  - wait: 5m
  - expect: {restarts: {deployment/mail: 3}, current: deployment/mail}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a window keeps to its time zone when the clocks change
start: 2030-03-30T12:00:00Z # That night, Berlin goes from 02:00 to 03:00.
given: [manifests/shop.yaml]
steps:
  - patch: {object: deployment/api, metadata: {annotations: {davit.dev/restart-window: 0 4 * * * 1h Europe/Berlin}}}
  - patch: {object: deployment/web, metadata: {annotations: {davit.dev/restart-window: 30 2 * * * 20m Europe/Berlin}}}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 13h59m59s
  - expect: {restarts: {deployment/*: 0}}
  - name: 04:00 is now 02:00 UTC, and there was no 02:30
    wait: 1s
  - expect: {restarts: {deployment/api: 1, deployment/web: 0}}
  - wait: 22h29m59s
  - expect: {restarts: {deployment/web: 0}}
  - wait: 1s
  - expect: {restarts: {deployment/web: 1}}

  - name: on 26 October, noon UTC. That night, the hour from 02:00 comes twice
    wait: 208d11h30m
  - patch: {object: configmap/app, data: {level: warn}}
  - wait: 12h29m59s
  - expect: {restarts: {deployment/*: 1}}
  - wait: 1s
  - expect: {restarts: {deployment/api: 1, deployment/web: 2}}
  - wait: 2h29m59s
  - expect: {restarts: {deployment/api: 1}}
  - name: 04:00 is 03:00 UTC again
    wait: 1s
  - expect: {restarts: {deployment/*: 2}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a window may name days, span midnight and be changed while a restart waits
start: 2030-01-04T12:00:00Z # a Friday
given: [manifests/shop.yaml, ../restart/manifests/queue.yaml]
steps:
  - patch: {object: deployment/api, metadata: {annotations: {davit.dev/restart-window: "30 22 * * sat,sun 4h"}}}
  - patch: {object: deployment/web, metadata: {annotations: {davit.dev/restart-window: "@daily 90m America/New_York"}}}
  - patch: {object: statefulset/queue, metadata: {annotations: {davit.dev/restart-window: CRON_TZ=Asia/Tokyo 0 3 * * * 1h}}}
  - patch: {object: configmap/app, data: {level: debug}}
  - name: 03:00 in Tokyo
    wait: 6h
  - expect: {restarts: {statefulset/queue: 1, deployment/*: 0}}
  - name: midnight in New York
    wait: 11h
  - expect: {restarts: {deployment/web: 1, deployment/api: 0}}
  - name: Saturday, 22:30
    wait: 17h30m
  - expect: {restarts: {deployment/api: 1}}
  - name: Monday, 02:00, is still in Sunday's window
    wait: 27h30m
  - patch: {object: configmap/app, data: {level: warn}}
  - wait: 1m
  - expect: {restarts: {deployment/api: 2, deployment/web: 1, statefulset/queue: 1}}
  - patch: {object: deployment/web, metadata: {annotations: {davit.dev/restart-window: null}}}
  - patch: {object: statefulset/queue, metadata: {annotations: {davit.dev/restart-window: 0 2 * * mon 1h}}}
  - wait: 5s
  - expect: {restarts: {deployment/web: 2, statefulset/queue: 2}}
