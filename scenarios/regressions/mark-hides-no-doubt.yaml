apiVersion: davit.dev/v1
kind: Scenario
name: a mark of xing's in the record hides no doubt from a new process
backend: memory
compat: kubernetes-deployment-restart-controller
given:
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: w1
      annotations:
        com.xing.deployment-restart: enabled
        com.xing.deployment-restart.applied-config-checksums: '{"configmap/default/c2":"4a5f0b19952f468c","secret/default/c1":"6f64f4b0ed46db9f","secret/default/c3":"8b08ebf68ef6c7cc"}'
    spec:
      selector: {matchLabels: {app: w1}}
      template:
        metadata: {labels: {app: w1}}
        spec: {containers: [{name: main, envFrom: [{configMapRef: {name: c2}}], image: 'app:1'}]}
steps:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: c2}, data: {b: v5}}
  - patch: {object: configmap/c2, data: {a: v4}}
  - patch: {object: deployment/w1, metadata: {annotations: {davit.dev/restart-window: 0 2 * * *}}}
  - operator: start
  - patch: {object: deployment/w1, metadata: {annotations: {davit.dev/restart-window: null}}}
  - wait: 1m
  - expect:
      restarts: {deployment/w1: 1}
