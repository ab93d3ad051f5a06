apiVersion: davit.dev/v1
kind: Scenario
name: a malformed annotation gets one Warning, on its own workload, and affects no other
given: [manifests/shop.yaml, manifests/mail.yaml, ../restart/manifests/queue.yaml, ../restart/manifests/agent.yaml]
steps:
  - patch: {object: deployment/api, metadata: {annotations: {davit.dev/restart-window: 0 2 * * * 1h Europe/Atlantis}}}
  - patch: {object: statefulset/queue, metadata: {annotations: {davit.dev/restart-after: web}}}
  - patch: {object: daemonset/agent, metadata: {annotations: {davit.dev/restart-strategy: evcit}}}
  - name: a bad entry of a list is passed over, and the others count
    patch: {object: deployment/mail, metadata: {annotations: {davit.dev/restart-on: "service/app, configmap/app"}}}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 1d
  - expect: &held
      restarts: {deployment/api: 0, statefulset/queue: 0, daemonset/agent: 0, deployment/mail: 1, deployment/web: 1}
      events:
        - {object: deployment/api, reason: InvalidAnnotation, message: Europe/Atlantis, count: 1}
        - {object: statefulset/queue, reason: InvalidAnnotation, message: restart-after, count: 1}
        - {object: daemonset/agent, reason: InvalidAnnotation, message: evict, count: 1}
        - {object: deployment/mail, reason: InvalidAnnotation, message: service/app, count: 1}
        - {reason: InvalidAnnotation, count: 4}
      metrics: {'davit_restart_held{reason="invalid"}': 3}
      explain: {deployment/api: Europe/Atlantis}
  - name: no new Warning comes of a new list, a new process or another edit
    watch: {resource: deployments, expire: true}
  - wait: 1m
  - operator: start
  - patch: {object: deployment/api, spec: {replicas: 1}}
  - wait: 1d
  - expect: *held

  - name: another mistake gets a Warning of its own
    patch: {object: deployment/api, metadata: {annotations: {davit.dev/restart-window: 0 2 * * *}}}
  - wait: 1m
  - expect: {events: [{object: deployment/api, reason: InvalidAnnotation, count: 2}]}
  - name: mending lets the held restarts go
    patch: {object: deployment/api, metadata: {annotations: {davit.dev/restart-window: null}}}
  - patch: {object: statefulset/queue, metadata: {annotations: {davit.dev/restart-after: deployment/web}}}
  - patch: {object: daemonset/agent, metadata: {annotations: {davit.dev/restart-strategy: evict}}}
  - settle: 1m
  - expect:
      restarts: {deployment/*: 1, statefulset/queue: 1, daemonset/agent: 1}
      current: [deployment/*, statefulset/queue, daemonset/agent]
