apiVersion: davit.dev/v1
kind: Scenario
name: bad input is reported on its object, changes nothing, and affects no other
given:
  - manifests/monitored.yaml
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: web}
    spec:
      zones: [a, b]
      template: &template {spec: {template: {spec: {containers: [{name: main, image: "web:1"}]}}}}
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: twice}
    spec: {zones: [a, "", a], template: *template}
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: prober}
    spec: {activePassiveProbes: {main: {httpGet: {port: 80}}}, template: *template}
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: mistyped}
    spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:1", env: [{name: PORT, value: 80}]}]}}}}}
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: refused}
    spec: {template: {metadata: {labels: {team: no spaces}}, spec: {template: {spec: {containers: [{name: main, image: "web:1"}]}}}}}
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: taken}
    spec: {zones: [a, b], template: *template}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: taken-z1}
    spec:
      selector: {matchLabels: {app: theirs}}
      template: {metadata: {labels: {app: theirs}}, spec: {containers: [{name: main, image: "theirs:1"}]}}
steps:
  - wait: 1m
  - expect:
      counts: {statefulset/*: 3}
      rollouts: {statefulset/taken-z1: 0}
      objects:
        - {object: qsts/web, status: {ready: true}}
        - {object: qsts/twice, status: &invalid {ready: false, conditions: [{type: Applied, status: "False", reason: InvalidSpec}]}}
        - {object: qsts/prober, status: *invalid}
        - {object: qsts/mistyped, status: *invalid}
        - {object: qsts/refused, status: {conditions: [{type: Applied, status: "False", reason: CreateStatefulSetError}]}}
        - {object: qsts/taken, status: {conditions: [{type: Applied, status: "False", reason: NameTaken}]}}
      events:
        - {object: qsts/twice, reason: InvalidSpec, message: 'spec.zones[1] is empty', count: 1}
        - {object: qsts/twice, reason: InvalidSpec, message: 'spec.zones[2] repeats "a"', count: 1}
        - {object: qsts/prober, reason: InvalidSpec, message: main has no exec.command, count: 1}
        - {object: qsts/mistyped, reason: InvalidSpec, message: value cannot be this number, count: 1}
        - {object: qsts/refused, reason: CreateStatefulSetError, count: 1}
        - {object: qsts/taken, reason: NameTaken, message: taken-z1, count: 1}
      metrics: {'davit_statefulset_objects{state="blocked"}': 5}
  - delete: qsts/refused
  - patch: {object: qsts/web, spec: {zones: [b, a]}}
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}}}
  - wait: 1m
  - expect:
      rollouts: {statefulset/web-z*: 0}
      objects: [{object: qsts/web, status: {ready: true, conditions: [{type: Applied, status: "False", reason: ZonesChanged}]}}]
      explain: {qsts/web: ['spec.zones[0] is "b", but the StatefulSet web-z0 is in "a"']}
  - name: each goes on once it is mended
    patch: {object: qsts/web, spec: {zones: [a, b]}}
  - delete: statefulset/taken-z1
  - wait: 10s
  - expect:
      rollouts: {statefulset/web-z*: 1}
      objects: [{object: qsts/taken, status: {ready: true, conditions: [{type: Applied, status: "True", reason: Applied}]}}]
