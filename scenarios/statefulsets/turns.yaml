apiVersion: davit.dev/v1
kind: Scenario
name: zones that roll in turn stop at the first failed canary
operator: {statefulsets-roll-in-turn: true}
given:
  - manifests/monitored.yaml
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: web}
    spec:
      zones: [a, b, c]
      template:
        metadata: {annotations: {quarks.cloudfoundry.org/canary-watch-time-ms: "30000"}}
        spec:
          replicas: 2
          template: {spec: {containers: [{name: main, image: "web:1"}]}}
steps:
  - pods: {image: "web:bad", ready: false}
  - wait: 10s
  - pods: {object: qsts/web, startup: 5s}
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:bad"}]}}}}}}
  - wait: 1m
  - operator: crash
  - operator: start
  - wait: 1h
  - expect:
      rollouts: {statefulset/web-z0: 1, statefulset/web-z1: 0, statefulset/web-z2: 0}
      objects: [{object: qsts/web, status: {rollout: Failed, version: 2, conditions: [{type: Applied, status: "False", reason: WaitingForTurn}]}}]
      explain: {qsts/web: ["the rollout of web-z0 holds web-z1, web-z2 back"]}
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}}}
  - wait: 9s
  - expect: {rollouts: {statefulset/web-z0: 2, statefulset/web-z1: 0}}
  - wait: 1s
  - expect: {rollouts: {statefulset/web-z1: 1, statefulset/web-z2: 0}}
  - name: an edit goes first to the zone that is rolling
    patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:3"}]}}}}}}
  - expect: {rollouts: {statefulset/web-z0: 2, statefulset/web-z1: 2, statefulset/web-z2: 0}}
  - wait: 1m
  - expect:
      rollouts: {statefulset/web-z0: 3, statefulset/web-z1: 2, statefulset/web-z2: 1}
      objects:
        - {object: statefulset/web-z*, metadata: {annotations: {quarks.cloudfoundry.org/version: "4"}}}
        - {object: qsts/web, status: {conditions: [{type: RolledOut, status: "True", reason: Done}]}}
  - name: the annotation overrides the flag
    patch: {object: qsts/web, metadata: {annotations: {davit.dev/roll-in-turn: "false"}}}
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:4"}]}}}}}}
  - expect: {objects: [{object: statefulset/web-z*, metadata: {annotations: {quarks.cloudfoundry.org/canary-rollout: Canary}}}]}
