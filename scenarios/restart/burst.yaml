apiVersion: davit.dev/v1
kind: Scenario
name: a burst of edits restarts once
operator:
  restart-grace-period: 5s
given:
  - manifests/web.yaml
steps:
  - patch: {object: configmap/app, data: {level: warn}}
  - wait: 2s
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 4s
  - name: the second edit began the grace period anew
    expect:
      restarts: {deployment/web: 0}
  - wait: 1h
  - expect:
      restarts: {deployment/web: 1}
      current: [deployment/web]
      events:
        - {object: deployment/web, reason: Restarted, message: configmap/app changed (key level), count: 1}
