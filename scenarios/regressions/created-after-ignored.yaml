apiVersion: davit.dev/v1
kind: Scenario
name: under reload-on-create, a config that was ignored counts when it is created anew
backend: memory
compat: reloader
operator: {reload-on-create: true}
given:
  - apiVersion: v1
    kind: Secret
    metadata: {name: c1, labels: {reload: "yes"}}
    stringData: {b: v2}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: w1, annotations: {secret.reloader.stakater.com/reload: 'x, c1'}}
    spec:
      selector: {matchLabels: {app: w1}}
      template: {metadata: {labels: {app: w1}}, spec: {containers: [{name: side, image: 'app:1'}]}}
steps:
  - patch: {object: secret/c1, stringData: {a: v4}}
  - wait: 1s
  - patch: {object: secret/c1, metadata: {annotations: {reloader.stakater.com/ignore: "true"}}}
  - patch: {object: secret/c1, stringData: {bin: v5}}
  - delete: secret/c1
  - apply:
      apiVersion: v1
      kind: Secret
      metadata: {name: c1, labels: {reload: "yes"}}
      stringData: {a: v4, b: v2, bin: v5}
  - wait: 1s
  - expect:
      restarts: {statefulset/w1: 2}
