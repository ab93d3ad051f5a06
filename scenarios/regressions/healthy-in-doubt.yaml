apiVersion: davit.dev/v1
kind: Scenario
name: a healthy workload that is in doubt has not failed
backend: memory
operator: {restart-max-concurrent: 1}
given:
  - {apiVersion: v1, kind: Secret, metadata: {name: c2}, stringData: {b: v5}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: w2, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: w2}}
      template:
        metadata: {labels: {app: w2}}
        spec:
          containers: [{name: main, image: 'app:1', volumeMounts: [{name: ref2, mountPath: /ref2}]}]
          initContainers:
            - name: setup
              env: [{name: ref1, valueFrom: {secretKeyRef: {name: c2, key: b}}}]
              image: app:1
          volumes: [{name: ref2, projected: {sources: [{configMap: {name: c1, optional: true}}]}}]
steps:
  - apply:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: c1}
      binaryData: {bin: djM=}
      data: {a: v1, b: v7}
  - wait: 5s
  - delete: secret/c2
  - fault: {verb: get, delay: 1s}
  - operator: start
  - delete: configmap/c1
  - wait: 1s
  - apply:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: c1}
      binaryData: {bin: djM=}
      data: {a: v1, b: v7}
  - operator: start
  - wait: 1h
  - expect:
      events: [{reason: RolloutFailed, count: 0}]
