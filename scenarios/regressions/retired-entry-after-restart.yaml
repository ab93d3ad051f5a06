apiVersion: davit.dev/v1
kind: Scenario
name: a restart settles the references that only earlier templates have
operator: {reload-on-delete: true}
given:
  - {apiVersion: v1, kind: Secret, metadata: {name: c1}, stringData: {a: v1}}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: w1, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: w1}}
      template: {metadata: {labels: {app: w1}}, spec: {containers: [{name: main, image: 'app:1'}]}}
steps:
  - pods: {object: statefulset/w1, ready: false}
  - patch:
      object: statefulset/w1
      spec:
        template:
          spec:
            $patch: replace
            containers: [{name: main, image: 'app:1'}]
            initContainers:
              - name: setup
                env: [{name: ref1, valueFrom: {secretKeyRef: {name: c1, key: a}}}]
                image: app:1
  - patch:
      object: statefulset/w1
      spec:
        template:
          spec:
            $patch: replace
            containers: [{name: main, envFrom: [{secretRef: {name: c1}}], image: 'app:1'}]
  - delete: secret/c1
  - wait: 5s
  - operator: start
  - patch:
      object: statefulset/w1
      spec:
        template:
          spec:
            $patch: replace
            containers: [{name: main, image: 'app:1'}]
            initContainers:
              - name: setup
                env: [{name: ref0, valueFrom: {secretKeyRef: {name: c1, key: a}}}]
                image: app:1
  - wait: 1m
  - expect: {restarts: {statefulset/w1: 1}}
