apiVersion: davit.dev/v1
kind: Scenario
name: a config that was missing at opt-in is tracked, though the opt-in is seen late
given:
  - {apiVersion: v1, kind: Secret, metadata: {name: c1}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: w1}
    spec:
      selector: {matchLabels: {app: w1}}
      template:
        metadata: {labels: {app: w1}}
        spec:
          containers: [{name: main, image: 'app:1', volumeMounts: [{name: ref0, mountPath: /ref0}]}]
          volumes: [{name: ref0, secret: {secretName: c1}}]
steps:
  - delete: secret/c1
  - watch: {resource: deployments, lag: 1s}
  - patch: {object: deployment/w1, metadata: {annotations: {davit.dev/restart: "true"}}}
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: c1}}
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: c1}, stringData: {a: v6}}
  - wait: 1m
  - expect:
      restarts: {deployment/w1: 1}
      current: [deployment/w1]
