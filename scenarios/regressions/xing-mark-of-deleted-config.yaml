apiVersion: davit.dev/v1
kind: Scenario
name: xing's mark of an optional config that has gone restarts a workload that has davit's opt-in too
backend: memory
operator: {restart-annotations: 'reloader,xing,wave'}
given:
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: w1
      annotations:
        com.xing.deployment-restart: enabled
        com.xing.deployment-restart.applied-config-checksums: '{"secret/default/c1":"a010cc07b2981726","secret/default/c2":"201873d6cf260972"}'
        davit.dev/restart: "true"
    spec:
      selector: {matchLabels: {app: w1}}
      template:
        metadata: {labels: {app: w1}}
        spec:
          containers: [{name: side, envFrom: [{secretRef: {name: c2, optional: true}}], image: 'app:1'}]
steps:
  - wait: 5s
  - expect:
      restarts: {statefulset/w1: 1}
