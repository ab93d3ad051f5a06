apiVersion: davit.dev/v1
kind: Scenario
name: the revert of someone else's rollout does not count as a reverted restart
operator: {restart-grace-period: 0s}
given:
  - {apiVersion: v1, kind: Secret, metadata: {name: c2}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: w1, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: w1}}
      template:
        metadata: {labels: {app: w1}}
        spec:
          containers: [{name: main, image: 'app:1', volumeMounts: [{name: ref0, mountPath: /ref0}]}]
          volumes: [{name: ref0, secret: {secretName: c2}}]
steps:
  - pods: {object: deployment/w1, ready: false}
  - patch:
      object: deployment/w1
      spec: {template: {spec: {$patch: replace, containers: [{name: main, image: 'app:1'}]}}}
  - patch: {object: secret/c2, stringData: {bin: v7}}
  - operator: start
  - undo: deployment/w1
  - patch:
      object: deployment/w1
      spec: {template: {metadata: {annotations: {davit.dev/restart-trigger: null}}}}
  - undo: deployment/w1
  - wait: 1s
  - expect: {restarts: {deployment/w1: 3}, events: [{reason: RestartReverted, count: 0}]}
