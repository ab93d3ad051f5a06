apiVersion: davit.dev/v1
kind: Scenario
name: repeated conflicts back off under a limit on rollouts too
backend: memory
operator: {restart-max-concurrent: 2, restart-grace-period: 0s}
given:
  - {apiVersion: v1, kind: Secret, metadata: {name: c3}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: w3, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: w3}}
      template:
        metadata: {labels: {app: w3}}
        spec:
          containers: [{name: main, image: 'app:1', volumeMounts: [{name: ref1, mountPath: /ref1}]}]
          volumes: [{name: ref1, secret: {secretName: c3}}]
steps:
  - fault: {verb: patch, error: conflict, for: 1s}
  - patch: {object: secret/c3, stringData: {a: v13}}
  - wait: 1m
  - expect:
      restarts: {deployment/w3: 1}
