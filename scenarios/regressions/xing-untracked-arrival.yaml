apiVersion: davit.dev/v1
kind: Scenario
name: the arrival of a config that xing does not count opens no window
backend: memory
compat: kubernetes-deployment-restart-controller
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c3}}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: w1, annotations: {com.xing.deployment-restart: enabled}}
    spec:
      selector: {matchLabels: {app: w1}}
      template:
        metadata: {labels: {app: w1}}
        spec:
          containers: [{name: main, envFrom: [{configMapRef: {name: c3}}], image: 'app:1'}]
          initContainers: [{name: setup, image: 'app:1', volumeMounts: [{name: ref2, mountPath: /ref2}]}]
          volumes: [{name: ref2, secret: {secretName: c2}}]
steps:
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: c2}}
  - wait: 1s
  - patch: {object: configmap/c3, data: {b: v14}}
  - wait: 4999ms
  - expect:
      restarts: {statefulset/w1: 0}
