apiVersion: davit.dev/v1
kind: Scenario
name: a workload that leaves Reloader in mid-rollout still restarts for Wave
backend: memory
operator: {restart-annotations: 'reloader,xing,wave'}
given:
  - {apiVersion: v1, kind: Secret, metadata: {name: c2}}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: w2
      annotations: {secret.reloader.stakater.com/auto: "true", wave.pusher.com/update-on-config-change: "true"}
    spec:
      selector: {matchLabels: {app: w2}}
      template: {metadata: {labels: {app: w2}}, spec: {containers: [{name: main, image: 'app:1'}]}}
      updateStrategy: {rollingUpdate: {partition: 1}, type: RollingUpdate}
steps:
  - patch:
      object: statefulset/w2
      spec:
        template:
          spec:
            $patch: replace
            containers: [{name: main, image: 'app:1'}]
            initContainers: [{name: setup, image: 'app:1', volumeMounts: [{name: ref0, mountPath: /ref0}]}]
            volumes: [{name: ref0, secret: {secretName: c2}}]
  - patch: {object: statefulset/w2, metadata: {annotations: {secret.reloader.stakater.com/auto: ""}}}
  - patch: {object: secret/c2, stringData: {a: v1}}
  - wait: 5s
  - expect:
      restarts: {statefulset/w2: 1}
