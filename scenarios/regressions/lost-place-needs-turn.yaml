apiVersion: davit.dev/v1
kind: Scenario
name: a restart that has lost its place waits for its turn again
backend: memory
operator:
  restart-annotations: reloader,xing,wave
  restart-max-concurrent: 1
  restart-kind: example.com/v1/Herd=spec.template
  restart-grace-period: 1s
given:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: herds.example.com}
    spec:
      group: example.com
      names: {kind: Herd, plural: herds}
      scope: Namespaced
      versions:
        - name: v1
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
          served: true
          storage: true
          subresources: {status: {}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c1}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c2}}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: w1, annotations: {wave.pusher.com/update-on-config-change: "true"}}
    spec:
      replicas: 2
      selector: {matchLabels: {app: w1}}
      template:
        metadata: {labels: {app: w1}}
        spec: {containers: [{name: main, envFrom: [{configMapRef: {name: c1}}], image: 'app:1'}]}
  - apiVersion: example.com/v1
    kind: Herd
    metadata: {name: w3, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: w3}}
      template:
        metadata: {labels: {app: w3}}
        spec:
          containers:
            - {name: main, envFrom: [{configMapRef: {name: c1}}], image: 'app:1'}
            - {name: side, envFrom: [{configMapRef: {name: c2}}], image: 'app:1'}
steps:
  - fault: {verb: patch, error: unavailable}
  - pods: {object: statefulset/w1, startup: 1s}
  - patch: {object: configmap/c1, data: {a: "v8<\f\"é"}}
  - wait: 1s
  - delete: configmap/c2
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: c2}}
  - wait: 1s
  - expect:
      restarts: {statefulset/w1: 1, herds.example.com/w3: 0}
  - wait: 1s
  - expect:
      restarts: {herds.example.com/w3: 1}
