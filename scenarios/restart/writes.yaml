# A restart happens exactly once, whatever becomes of its patch.
apiVersion: davit.dev/v1
kind: Scenario
name: a conflict or a lost response restarts once
given: [manifests/web.yaml, manifests/api.yaml]
steps:
  - fault: {verb: patch, object: deployment/web, error: conflict, times: 2}
  - fault: {verb: patch, object: deployment/api, error: lost-response}
  - watch: {resource: deployments, lag: 10s} # Only a read can tell davit what was applied.
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 1h
  - expect:
      restarts: {deployment/web: 1, deployment/api: 1}
      current: [deployment/web, deployment/api]
      events:
        - {object: deployment/web, reason: Restarted, count: 1}
        - {object: deployment/api, reason: Restarted, count: 1}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a patch that is overtaken is decided again, not sent again
given: [manifests/web.yaml, manifests/api.yaml]
steps:
  - fault: {verb: patch, resource: deployments, delay: 3s, times: 2}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 6s
  - name: a rollout makes the restart needless
    patch: {object: deployment/web, spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}
  - name: a label does not
    patch: {object: deployment/api, metadata: {labels: {team: a}}}
  - wait: 1h
  - expect:
      restarts: {deployment/web: 0, deployment/api: 1}
      current: [deployment/web, deployment/api]
---
apiVersion: davit.dev/v1
kind: Scenario
name: a crash just before or just after the patch restarts once
given: [manifests/web.yaml]
steps:
  - fault: {verb: patch, error: crash-before}
  - patch: {object: configmap/app, data: {level: warn}}
  - wait: 1m
  - expect: {restarts: {deployment/web: 0}}
  - operator: start
  - wait: 1h
  - expect: {restarts: {deployment/web: 1}}
  - fault: {verb: patch, error: crash-after}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 1m
  - expect: {restarts: {deployment/web: 2}}
  - operator: start
  - wait: 1h
  - expect: {restarts: {deployment/web: 2}, current: [deployment/web], writes: 0}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a patch that lands after its sender's crash restarts once
given: [manifests/web.yaml]
steps:
  - fault: {verb: patch, error: lands-after-crash}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 1m
  - expect: {restarts: {deployment/web: 0}}
  - operator: start
  - wait: 1h
  - expect: {restarts: {deployment/web: 1}, current: [deployment/web]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a workload whose writes are refused is retried alone
given: [manifests/web.yaml, manifests/api.yaml]
steps:
  - fault: {verb: patch, object: deployment/api, error: forbidden, for: 10m}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 5s
  - expect: {restarts: {deployment/web: 1, deployment/api: 0}}
  - wait: 9m
  - name: with back-off, and one Event
    expect:
      metrics: {'davit_restart_decisions_total{reason="WriteRefused"}': {min: 2, max: 30}}
      events: [{object: deployment/api, reason: WriteRefused, count: 1}]
  - settle: 2m
  - expect: {restarts: {deployment/web: 1, deployment/api: 1}, current: [deployment/api]}
