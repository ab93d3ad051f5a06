apiVersion: davit.dev/v1
kind: Scenario
name: a list of pods from before a change is not used for its restart
backend: memory
given:
  - {apiVersion: v1, kind: Secret, metadata: {name: c2}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c3}}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: w2, annotations: {davit.dev/restart: "true", davit.dev/restart-strategy: evict}}
    spec:
      selector: {matchLabels: {app: w2}}
      template:
        metadata: {labels: {app: w2}}
        spec:
          containers:
            - name: main
              envFrom: [{configMapRef: {name: c3}}]
              image: app:1
              volumeMounts: [{name: ref0, mountPath: /ref0}]
          volumes: [{name: ref0, secret: {secretName: c2}}]
steps:
  - fault: {delay: 29s, skip: 1, times: 3}
  - patch: {object: secret/c2, stringData: {a: v12}}
  - wait: 34s
  - patch: {object: configmap/c3, data: {a: v13}}
  - wait: 10m
  - expect:
      restarts: {statefulset/w2: 2}
      current: [statefulset/w2]
