apiVersion: davit.dev/v1
kind: Scenario
name: a new process leaves the record of a reverted and blocked workload alone
operator: {restart-grace-period: 0s}
given:
  - {apiVersion: v1, kind: Secret, metadata: {name: c1}}
  - {apiVersion: v1, kind: Secret, metadata: {name: c3}}
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: w1, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: w1}}
      template: {metadata: {labels: {app: w1}}, spec: {containers: [{name: main, image: 'app:1'}]}}
steps:
  - patch:
      object: daemonset/w1
      spec:
        template:
          spec:
            $patch: replace
            containers: [{name: main, image: 'app:1', volumeMounts: [{name: ref1, mountPath: /ref1}]}]
            volumes: [{name: ref1, secret: {secretName: c3}}]
  - patch: {object: secret/c3, stringData: {b: v12}}
  - patch:
      object: daemonset/w1
      spec:
        template:
          spec:
            $patch: replace
            containers:
              - name: main
                env: [{name: ref2, valueFrom: {secretKeyRef: {name: c2, key: a}}}]
                image: app:1
            initContainers: [{name: setup, envFrom: [{secretRef: {name: c1}}], image: 'app:1'}]
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: c1}, stringData: {a: v13}}
  - patch:
      object: daemonset/w1
      spec: {template: {metadata: {annotations: {davit.dev/restart-trigger: null}}}}
  - expect: {restarts: {daemonset/w1: 1}}
  - operator: start
  - wait: 1m
  - expect: {writes: 0}
