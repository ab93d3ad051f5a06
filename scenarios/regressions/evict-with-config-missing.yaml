apiVersion: davit.dev/v1
kind: Scenario
name: no pod is evicted while a required config is missing, even with reload-on-delete
backend: memory
operator: {restart-kind: example.com/v1/Herd=spec.template, reload-on-delete: true}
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
  - apiVersion: example.com/v1
    kind: Herd
    metadata: {name: w1, annotations: {davit.dev/restart: "true", davit.dev/restart-strategy: evict}}
    spec:
      selector: {matchLabels: {app: w1}}
      template:
        metadata: {labels: {app: w1}}
        spec:
          containers: [{name: main, image: 'app:1', volumeMounts: [{name: ref1, mountPath: /ref1}]}]
          volumes: [{name: ref1, configMap: {name: c1}}]
steps:
  - delete: configmap/c1
  - wait: 1m
  - expect:
      objects: [{object: herd/w1, status: {availableReplicas: 1}}]
