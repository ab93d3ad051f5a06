apiVersion: davit.dev/v1
kind: Scenario
name: a new process does not take someone else's stuck rollout for its own
backend: memory
compat: reloader
given:
  - {apiVersion: v1, kind: Secret, metadata: {name: c1}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: w1
      annotations: {davit.dev/restart-after: deployment/w1, reloader.stakater.com/auto: "true"}
    spec:
      selector: {matchLabels: {app: w1}}
      template:
        metadata: {labels: {app: w1}}
        spec: {containers: [{name: main, envFrom: [{secretRef: {name: c1}}], image: 'app:1'}]}
steps:
  - patch: {object: secret/c1, stringData: {bin: v8}}
  - wait: 1s
  - delete: secret/c1
  - patch:
      object: deployment/w1
      spec: {template: {spec: {containers: [{name: main, image: 'app:2'}]}}}
  - operator: start
  - wait: 1h
  - expect:
      events: [{reason: RolloutFailed, count: 0}]
