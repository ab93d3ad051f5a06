apiVersion: davit.dev/v1
kind: Scenario
name: a rollout that drops a stale reference is marked, in case it is undone after a crash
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
          containers: [{name: main, image: 'app:1'}]
          initContainers: [{name: setup, envFrom: [{configMapRef: {name: c1}}], image: 'app:1'}]
steps:
  - pods: {object: deployment/w1, startup: 1s}
  - patch: {object: configmap/c1, data: {a: v4}}
  - wait: 5s
  - patch:
      object: deployment/w1
      spec: {template: {metadata: {annotations: {davit.dev/restart-trigger: null}}}}
  - patch:
      object: deployment/w1
      spec: {template: {spec: {$patch: replace, containers: [{name: main, image: 'app:1'}]}}}
  - operator: start
  - undo: deployment/w1
  - wait: 1m
  - expect: {restarts: {deployment/w1: 2}, current: [deployment/w1]}
