apiVersion: davit.dev/v1
kind: Scenario
name: a follower whose patch has failed gives its place to the workload that it waits for
backend: memory
operator: {restart-max-concurrent: 1, restart-grace-period: 0s}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c1}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: w1, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: w1}}
      template:
        metadata: {labels: {app: w1}}
        spec:
          containers: [{name: main, image: 'app:1', volumeMounts: [{name: ref1, mountPath: /ref1}]}]
          volumes: [{name: ref1, configMap: {name: c1}}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: w3
      annotations: {davit.dev/restart: "true", davit.dev/restart-after: deployment/w1}
    spec:
      selector: {matchLabels: {app: w3}}
      template:
        metadata: {labels: {app: w3}}
        spec:
          containers: [{name: main, image: 'app:1', volumeMounts: [{name: ref0, mountPath: /ref0}]}]
          volumes: [{name: ref0, configMap: {name: c1}}]
steps:
  - fault: {verb: patch, object: deployment/w3, error: unavailable}
  - patch: {object: configmap/c1, data: {a: v8}}
  - patch: {object: configmap/c1, binaryData: {bin: djk=}}
  - wait: 1m
  - expect:
      restarts: {deployment/w1: 2, deployment/w3: 1}
