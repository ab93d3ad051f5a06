# A custom workload kind, and one such workload that reads the ConfigMap of shop.yaml.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clonesets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: CloneSet, plural: clonesets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: example.com/v1
kind: CloneSet
metadata: {name: search, annotations: {davit.dev/restart: "true"}}
spec:
  replicas: 2
  selector: {matchLabels: {app: search}}
  template:
    metadata: {labels: {app: search}}
    spec: {containers: [{name: main, image: "search:1", envFrom: [configMapRef: {name: app}]}]}
