apiVersion: davit.dev/v1
kind: Scenario
name: an eviction that lists a surge pod of a kind with no replicas still ends
backend: memory
operator: {restart-kind: example.com/v1/Herd=spec.template}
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
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c1}, data: {a: v1}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c2}, data: {a: v4, b: v5}}
  - apiVersion: example.com/v1
    kind: Herd
    metadata: {name: w1, annotations: {davit.dev/restart: "true", davit.dev/restart-strategy: evict}}
    spec:
      selector: {matchLabels: {app: w1}}
      template:
        metadata: {labels: {app: w1}}
        spec:
          containers:
            - name: main
              env: [{name: ref1, valueFrom: {configMapKeyRef: {name: c1, key: a}}}]
              image: app:1
          initContainers: [{name: setup, image: 'app:1', volumeMounts: [{name: ref0, mountPath: /ref0}]}]
          volumes:
            - {name: ref0, configMap: {name: c2, items: [{key: a, path: a}, {key: b, path: more/b}]}}
steps:
  - patch: {object: configmap/c2, data: {b: null}}
  - patch:
      object: herds.example.com/w1
      spec: {template: {metadata: {annotations: {release: 'app:2'}}}}
  - pods: {object: herds.example.com/w1, startup: 10s}
  - patch: {object: configmap/c2, data: {b: v5}}
  - patch: {object: configmap/c1, data: {a: v11}}
  - wait: 5s
  - settle: 15m
  - wait: 1m
  - expect:
      current: [herd/w1]
