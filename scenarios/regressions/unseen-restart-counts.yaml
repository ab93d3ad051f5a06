apiVersion: davit.dev/v1
kind: Scenario
name: a restart that is put back before it is seen counts against the hourly limit
backend: memory
operator: {restart-annotations: 'reloader,xing,wave', restart-max-per-hour: 2}
given:
  - {apiVersion: v1, kind: Secret, metadata: {name: c1}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: w1, annotations: {wave.pusher.com/update-on-config-change: "true"}}
    spec:
      selector: {matchLabels: {app: w1}}
      template:
        metadata: {labels: {app: w1}}
        spec:
          containers: [{name: side, image: 'app:1'}]
          volumes: [{name: ref0, secret: {secretName: c1}}]
steps:
  - patch: {object: secret/c1, stringData: {a: v5}}
  - watch: {resource: deployment, lag: 2s}
  - wait: 5s
  - fault: {verb: patch, error: lost-response}
  - patch: {object: secret/c1, stringData: {a: v6}}
  - wait: 5s
  - patch:
      object: deployment/w1
      spec: {template: {metadata: {annotations: {davit.dev/restart-trigger: null}}}}
  - wait: 1m
  - expect:
      restarts: {deployment/w1: 2}
  - wait: 1h
  - expect:
      restarts: {deployment/w1: 3}
