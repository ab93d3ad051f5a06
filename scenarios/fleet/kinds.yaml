# --restart-kind.
apiVersion: davit.dev/v1
kind: Scenario
name: enrolled kinds restart like any other, by their template or by eviction
operator:
  restart-kind: [example.com/v1/CloneSet=spec.template, example.com/v1/Moose/moose=spec.herd.pods]
  restart-max-concurrent: 1
given:
  - manifests/shop.yaml
  - manifests/cloneset.yaml
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: moose.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Moose, plural: moose}
      versions: # It has no status, so its rollouts count as finished at once.
        - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
  - apiVersion: example.com/v1
    kind: Moose
    metadata: {name: elk, annotations: {davit.dev/restart: "true", davit.dev/restart-after: cloneset/search}}
    spec:
      herd:
        replicas: 2
        pods:
          metadata: {labels: {app: elk}}
          spec: {containers: [{name: main, image: "elk:1", envFrom: [configMapRef: {name: app}]}]}
always: {unfinished: {max: 1}}
steps:
  - pods: {object: cloneset/search, startup: 30s}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 1m
  - expect: {restarts: {cloneset/search: 1, moose/elk: 0}}
  - settle: 5s
  - expect:
      restarts: {cloneset/search: 1, moose/elk: 1, deployment/*: 1}
      current: [cloneset/search, moose/elk]
      events: [{object: cloneset/search, reason: Restarted, count: 1}]

  - patch: {object: cloneset/search, metadata: {annotations: {davit.dev/restart-strategy: evict}}}
  - patch: {object: moose/elk, metadata: {annotations: {davit.dev/restart-strategy: evict}}}
  - operator: stop
  - patch: {object: configmap/app, data: {level: warn}}
  - operator: start
  - settle: 5m
  - expect:
      restarts: {cloneset/search: 2, moose/elk: 2}
      rollouts: {cloneset/search: 1, moose/elk: 1}
      current: [cloneset/search, moose/elk]
---
apiVersion: davit.dev/v1
kind: Scenario
name: a kind whose CRD comes late, or goes, holds nothing else up
given: [manifests/shop.yaml]
steps:
  - operator: {restart-kind: example.com/v1/CloneSet=spec.template}
  - patch: {object: configmap/app, data: {level: debug}}
  - settle: 5s
  - expect: {restarts: {deployment/*: 1}}
  - wait: 2m
  - apply: manifests/cloneset.yaml
  - wait: 30s
  - patch: {object: configmap/app, data: {level: warn}}
  - settle: 5s
  - expect: {restarts: {cloneset/search: 1, deployment/*: 2}, current: cloneset/search}
  - patch: {object: configmap/app, data: {level: error}}
  - delete: crd/clonesets.example.com
  - settle: 1m
  - expect: {restarts: {cloneset/search: 1, deployment/*: 3}, counts: {pod/search-*: 0}}
