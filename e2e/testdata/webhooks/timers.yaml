apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: timers.webhooks.example.com}
spec:
  group: webhooks.example.com
  scope: Namespaced
  names: {kind: Timer, plural: timers}
  versions:
    - {name: v1, served: true, storage: true, schema: &any {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
    - {name: v2, served: true, storage: false, schema: *any}
    - {name: v3, served: true, storage: false, schema: *any}
