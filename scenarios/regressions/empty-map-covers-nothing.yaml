apiVersion: davit.dev/v1
kind: Scenario
name: an empty map in a custom kind's template covers no change
backend: memory
operator: {restart-kind: example.com/v1/Herd=spec.pool.pods}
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
  - {apiVersion: v1, kind: Secret, metadata: {name: c1}}
  - apiVersion: example.com/v1
    kind: Herd
    metadata: {name: w2, annotations: {davit.dev/restart: "true"}}
    spec:
      pool:
        pods:
          metadata: {labels: {app: w2}}
          spec: {containers: [{name: main, envFrom: [{secretRef: {name: c1}}], image: 'app:1'}]}
        selector: {matchLabels: {app: w2}}
steps:
  - patch: {object: secret/c1, stringData: {bin: v13}}
  - patch:
      object: herds.example.com/w2
      spec: {pool: {pods: {metadata: {annotations: {davit.dev/restart-trigger: null}}}}}
  - wait: 5s
  - expect:
      restarts: {herds.example.com/w2: 1}
