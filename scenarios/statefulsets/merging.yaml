apiVersion: davit.dev/v1
kind: Scenario
name: the first triggers merge, across a restart, and later ones act at once
given: [manifests/monitored.yaml]
steps:
  - apply: manifests/web.yaml
  - expect:
      objects:
        - object: qsts/web
          status: {lastReconcile: "2030-01-01T00:00:00Z", ready: false, conditions: [{type: Applied, status: "False", reason: Merging}]}
  - wait: 3s
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}}}
  - wait: 2s
  - operator: crash
  - operator: start
  - wait: 2s
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:3"}]}}}}}}
  - wait: 2s
  - expect:
      absent: [statefulset/web]
      explain: {qsts/web: [merged for another 1s, "due: create web at version 1"]}
  - wait: 1s
  - expect:
      rollouts: {statefulset/web: 0}
      objects:
        - object: statefulset/web
          metadata: {annotations: {quarks.cloudfoundry.org/version: "1"}}
          spec: {template: {spec: {containers: [{name: main, image: "web:3"}]}}}
      jq:
        - object: statefulset/web
          query: .metadata.ownerReferences | map(del(.uid))
          equals: [{apiVersion: quarks.cloudfoundry.org/v1alpha1, kind: QuarksStatefulSet, name: web, controller: true, blockOwnerDeletion: true}]
  - name: a restart with nothing changed writes nothing
    operator: stop
  - operator: start
  - wait: 50s
  - expect: {writes: 0}
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:4"}]}}}}}}
  - expect:
      objects:
        - {object: statefulset/web, metadata: {annotations: {quarks.cloudfoundry.org/version: "2"}}}
        - object: qsts/web
          status:
            lastReconcile: "2030-01-01T00:00:00Z"
            observedGeneration: 4
            version: 2
            rollout: Done
            conditions: [{type: Ready, status: "True", reason: PodsReady}, {type: Applied, status: "True", reason: Applied}, {type: RolledOut, status: "True", reason: Done}]
  - name: an edit during downtime is not missed
    operator: crash
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:5"}]}}}}}}
  - operator: start
  - expect:
      objects: [{object: statefulset/web, metadata: {annotations: {quarks.cloudfoundry.org/version: "3"}}}]
---
apiVersion: davit.dev/v1
kind: Scenario
name: every burst merges if that is asked for, unless an object opts out
operator: {statefulsets-merge-bursts: true}
given: [manifests/monitored.yaml, manifests/web.yaml]
steps:
  - wait: 1m
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}}}
  - wait: 4s
  - operator: crash
  - operator: start
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:3"}]}}}}}}
  - wait: 5s
  - expect:
      rollouts: {statefulset/web: 0}
      objects: [{object: qsts/web, status: {lastReconcile: "2030-01-01T00:01:00Z", conditions: [{type: RolledOut, status: "False", reason: NotApplied}]}}]
  - wait: 1s
  - expect:
      rollouts: {statefulset/web: 1}
      objects: [{object: statefulset/web, metadata: {annotations: {quarks.cloudfoundry.org/version: "2"}}}]
  - name: an edit that is undone within its window rolls nothing
    patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:4"}]}}}}}}
  - wait: 5s
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:3"}]}}}}}}
  - wait: 1m
  - expect: {rollouts: {statefulset/web: 1}}
  - patch: {object: qsts/web, metadata: {annotations: {davit.dev/merge-bursts: "false"}}}
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:5"}]}}}}}}
  - expect: {rollouts: {statefulset/web: 2}}
