apiVersion: davit.dev/v1
kind: Scenario
name: versions go on from the greatest, and others' edits stay until the inputs change
given:
  - manifests/monitored.yaml
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: web}
    spec:
      zones: [a, b, c]
      template:
        metadata: {labels: {old: label}}
        spec: {template: {spec: {containers: [{name: main, image: "web:1"}]}}}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: foreign, labels: {quarks.cloudfoundry.org/quarks-statefulset-name: web-z0}, annotations: {quarks.cloudfoundry.org/version: "50"}}
    spec:
      selector: {matchLabels: {app: foreign}}
      template: {metadata: {labels: {app: foreign}}, spec: {containers: [{name: main, image: "web:1"}]}}
steps:
  - wait: 10s
  - operator: stop
  - patch: {object: statefulset/web-z*, metadata: {annotations: {quarks.cloudfoundry.org/version: "10"}}}
  - patch: {object: statefulset/web-z0, metadata: {annotations: {quarks.cloudfoundry.org/version: "9"}}}
  - operator: start
  - expect: {objects: [{object: qsts/web, status: {version: 10}}]}
  - patch:
      object: statefulset/web-z1
      metadata: {labels: {theirs: label}, annotations: {theirs: note}}
      spec: {replicas: 2, template: {metadata: {annotations: {theirs: note}}, spec: {containers: [{name: main, image: "web:hotfix"}]}}}
  - operator: crash
  - operator: start
  - wait: 1h
  - expect:
      objects: [{object: statefulset/web-z1, spec: {replicas: 2, template: {spec: {containers: [{name: main, image: "web:hotfix"}]}}}}]
  - patch: {object: qsts/web, spec: {template: {metadata: {labels: {old: null, new: label}}}}}
  - expect:
      rollouts: {statefulset/web-z0: 0, statefulset/web-z1: 2}
      objects:
        - {object: statefulset/web-z*, metadata: {labels: {old: null, new: label}, annotations: {quarks.cloudfoundry.org/version: "11"}}}
        - object: statefulset/web-z1
          metadata: {labels: {theirs: label}, annotations: {theirs: note}}
          spec: {replicas: 1, template: {metadata: {annotations: {theirs: note}}, spec: {containers: [{name: main, image: "web:1"}]}}}
  - name: a crash, a lost answer and a late write raise the version once
    fault: {verb: update, object: statefulset/web-z0, error: crash-after}
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}}}
  - fault: {verb: update, object: statefulset/web-z1, error: lost-response}
  - fault: {verb: update, object: statefulset/web-z2, error: lands-after-crash}
  - operator: start
  - wait: 5s
  - operator: start
  - settle: 1m
  - expect:
      rollouts: {statefulset/web-z0: 1, statefulset/web-z1: 3, statefulset/web-z2: 1}
      objects: [{object: statefulset/web-z*, metadata: {annotations: {quarks.cloudfoundry.org/version: "12", quarks.cloudfoundry.org/canary-rollout: Done}}}]
  - name: a status that cannot be written is tried again
    fault: {verb: update, resource: qsts, error: refused, times: 2}
  - pods: {object: pod/web-z0-0, ready: false}
  - settle: 1m
  - expect:
      objects: [{object: qsts/web, status: {ready: false}}]
      events: [{object: qsts/web, reason: UpdateStatusError, count: 1}]
  - name: nothing is made for an owner that has gone, though the watch still shows it
    watch: {resource: qsts, lag: 30s}
  - delete: qsts/web
  - wait: 1m
  - expect: {writes: 0, counts: {statefulset/*: 1}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a namespace is served only while it has the label
given:
  - {apiVersion: v1, kind: Namespace, metadata: {name: default}}
  - manifests/web.yaml
steps:
  - wait: 1m
  - patch: {object: namespace/default, metadata: {labels: {quarks.cloudfoundry.org/monitored: another}}}
  - wait: 1m
  - expect:
      absent: [statefulset/web]
      objects: [{object: qsts/web, status: null}]
      explain: {qsts/web: [is not served, quarks.cloudfoundry.org/monitored=default]}
  - name: a dry run only says what it would do
    operator: {dry-run: true}
  - apply: manifests/monitored.yaml
  - wait: 1m
  - expect:
      writes: 0
      logs: [{message: would create web at version 1, count: 1}]
  - operator: {ignore-namespaces: default}
  - wait: 1m
  - expect: {writes: 0}
  - patch: {object: namespace/default, metadata: {labels: {quarks.cloudfoundry.org/monitored: null}}}
  - operator: {}
  - wait: 1m
  - apply: manifests/monitored.yaml
  - wait: 9s
  - expect: {absent: [statefulset/web]}
  - wait: 1s
  - expect: {objects: [{object: qsts/web, status: {ready: true}}]}
  - patch: {object: namespace/default, metadata: {labels: {quarks.cloudfoundry.org/monitored: null}}}
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}}}
  - wait: 1m
  - expect: {writes: 0, metrics: {davit_statefulset_objects: 0}}
