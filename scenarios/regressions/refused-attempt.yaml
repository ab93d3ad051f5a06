apiVersion: davit.dev/v1
kind: Scenario
name: a restart that was refused is not taken for the one that lands in the same second
operator: {restart-grace-period: 0s, restart-compare-versions: false}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c1}, data: {a: v1}}
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: w1, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: w1}}
      template:
        metadata: {labels: {app: w1}}
        spec:
          containers:
            - name: main
              env: [{name: ref0, valueFrom: {configMapKeyRef: {name: c1, key: a}}}]
              image: app:1
steps:
  - fault: {verb: patch, error: throttled}
  - patch: {object: configmap/c1, data: {a: v4}}
  - patch: {object: configmap/c1, data: {a: v1}}
  - patch: {object: configmap/c1, data: {a: v4}}
  - wait: 1m
  - expect: {restarts: {daemonset/w1: 1}}
