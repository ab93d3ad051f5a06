apiVersion: davit.dev/v1
kind: Scenario
name: a revert to a template that this process never saw restarts once
operator: {restart-grace-period: 0s, reload-on-delete: true}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c1}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: w3, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: w3}}
      template:
        metadata: {labels: {app: w3}}
        spec:
          containers: [{name: main, image: 'app:1'}]
          initContainers: [{name: setup, envFrom: [{configMapRef: {name: c1}}], image: 'app:1'}]
steps:
  - delete: configmap/c1
  - patch:
      object: deployment/w3
      spec:
        template:
          spec:
            $patch: replace
            containers: [{name: main, image: 'app:1', volumeMounts: [{name: ref2, mountPath: /ref2}]}]
            volumes: [{name: ref2, configMap: {name: c1}}]
  - operator: start
  - undo: deployment/w3
  - patch:
      object: deployment/w3
      spec: {template: {metadata: {annotations: {davit.dev/restart-trigger: null}}}}
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: c1}, data: {a: v1}}
  - wait: 1m
  - expect: {current: [deployment/w3]}
