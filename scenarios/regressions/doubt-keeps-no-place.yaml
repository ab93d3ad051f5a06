apiVersion: davit.dev/v1
kind: Scenario
name: a finished rollout gives its place up, though its pods are in doubt
backend: memory
operator: {restart-max-concurrent: 1}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c1}, data: {b: v2}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c3}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: w2, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: w2}}
      template:
        metadata: {labels: {app: w2}}
        spec:
          containers: [{name: main, image: 'app:1', volumeMounts: [{name: ref0, mountPath: /ref0}]}]
          volumes: [{name: ref0, configMap: {name: c1}}]
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: w3, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: w3}}
      template:
        metadata: {labels: {app: w3}}
        spec:
          containers: [{name: main, image: 'app:1', volumeMounts: [{name: ref0, mountPath: /ref0}]}]
          volumes: [{name: ref0, configMap: {name: c3}}]
steps:
  - pods: {object: deployment/w2, startup: 1s}
  - patch: {object: configmap/c1, data: {a: v12}}
  - patch: {object: configmap/c3, data: {b: v13}}
  - wait: 5s
  - patch: {object: configmap/c1, data: {b: v17}}
  - patch: {object: configmap/c1, data: {b: v2}}
  - wait: 1s
  - expect:
      restarts: {daemonset/w3: 1}
