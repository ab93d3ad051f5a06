apiVersion: davit.dev/v1
kind: Scenario
name: markers for two containers leave the containers in their order
backend: memory
compat: reloader
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: c1, annotations: {reloader.stakater.com/match: "true"}}
    data: {b: v2}
  - apiVersion: v1
    kind: Secret
    metadata: {name: c2, annotations: {reloader.stakater.com/match: "true"}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: w2, annotations: {reloader.stakater.com/search: "true"}}
    spec:
      selector: {matchLabels: {app: w2}}
      template:
        metadata: {labels: {app: w2}}
        spec:
          containers:
            - {name: main, image: 'app:1'}
            - {name: side, envFrom: [{configMapRef: {name: c1}}], image: 'app:1'}
          initContainers: [{name: setup, image: 'app:1', volumeMounts: [{name: ref1, mountPath: /ref1}]}]
          volumes: [{name: ref1, secret: {secretName: c2}}]
steps:
  - patch: {object: secret/c2, stringData: {a: v10}}
  - patch: {object: configmap/c1, data: {b: null}}
  - wait: 1m
  - expect:
      restarts: {deployment/w2: 1}
      jq: [{object: deployment/w2, query: '[.spec.template.spec.containers[].name]', equals: [main, side]}]
