apiVersion: davit.dev/v1
kind: Scenario
name: pods that waited for a config have its first content, whatever a mark says
backend: memory
operator: {restart-annotations: 'reloader,xing,wave'}
given:
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: w2
      annotations:
        com.xing.deployment-restart: enabled
        com.xing.deployment-restart.applied-config-checksums: '{"configmap/default/c1":"07b45f1d5c7eedd0","configmap/default/c2":"07848295862f45ed","secret/default/c3":"a32d4d5f8a7e4dbd"}'
    spec:
      selector: {matchLabels: {app: w2}}
      template:
        metadata: {labels: {app: w2}}
        spec: {containers: [{name: main, envFrom: [{configMapRef: {name: c1}}], image: 'app:1'}]}
steps:
  - pods: {object: statefulset/w2, ready: false}
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: c1}, data: {b: "v2<\f\"é"}}
  - patch: {object: configmap/c1, data: {a: "v1<\f\"é"}}
  - wait: 5s
  - expect:
      restarts: {statefulset/w2: 1}
