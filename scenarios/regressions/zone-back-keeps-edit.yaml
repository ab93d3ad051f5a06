apiVersion: davit.dev/v1
kind: Scenario
name: a zone that is removed and back before it goes keeps an edit made by hand
given:
  - apiVersion: v1
    kind: Namespace
    metadata: {name: default, labels: {quarks.cloudfoundry.org/monitored: default}}
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: q1}
    spec:
      template:
        metadata: {annotations: {quarks.cloudfoundry.org/update-watch-time-ms: "120000"}}
        spec:
          replicas: 3
          template:
            spec: {containers: [{name: main, envFrom: [{configMapRef: {name: app}}], image: 'app:1'}]}
steps:
  - patch: {object: quarksstatefulsets.quarks.cloudfoundry.org/q1, spec: {zones: [a, b, c]}}
  - wait: 10s
  - patch: {object: statefulset/q1-z2, spec: {replicas: 1}}
  - patch: {object: quarksstatefulsets.quarks.cloudfoundry.org/q1, spec: {zones: [a]}}
  - patch: {object: quarksstatefulsets.quarks.cloudfoundry.org/q1, spec: {zones: [a, b, c]}}
  - expect:
      objects: [{object: statefulset/q1-z2, spec: {replicas: 1}}]
