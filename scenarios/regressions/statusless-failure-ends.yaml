apiVersion: davit.dev/v1
kind: Scenario
name: the failure of a kind with no status ends when its pods are ready
backend: memory
operator:
  restart-max-concurrent: 1
  restart-progress-deadline: 30s
  restart-kind: example.com/v1/Herd=spec.template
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
  - {apiVersion: v1, kind: Secret, metadata: {name: c1}, stringData: {a: v1}}
  - apiVersion: example.com/v1
    kind: Herd
    metadata: {name: w1, annotations: {davit.dev/restart: "true", davit.dev/restart-strategy: evict}}
    spec:
      selector: {matchLabels: {app: w1}}
      template:
        metadata: {labels: {app: w1}}
        spec:
          containers: [{name: main, image: 'app:1'}]
          initContainers:
            - name: setup
              env: [{name: ref2, valueFrom: {secretKeyRef: {name: c1, key: a}}}]
              image: app:1
  - apiVersion: example.com/v1
    kind: Herd
    metadata: {name: w3, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: w3}}
      template:
        metadata: {labels: {app: w3}}
        spec: {containers: [{name: main, envFrom: [{secretRef: {name: c1}}], image: 'app:1'}]}
steps:
  - pods: {object: herds.example.com/w1, ready: false}
  - patch: {object: secret/c1, stringData: {a: v15}}
  - wait: 30s
  - wait: 1m
  - expect:
      restarts: {herds.example.com/w1: 1, herds.example.com/w3: 0}
  - pods: {object: herds.example.com/w1, ready: true}
  - wait: 1m
  - expect:
      restarts: {herds.example.com/w1: 1, herds.example.com/w3: 1}
