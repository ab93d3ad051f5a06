apiVersion: davit.dev/v1
kind: Scenario
name: the active label follows the probes of each pod
given:
  - manifests/monitored.yaml
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: web}
    spec:
      activePassiveProbes: {main: {exec: {command: [is-leader]}}}
      template:
        spec:
          replicas: 3
          template: {spec: {containers: [{name: main, image: "web:1"}, {name: side, image: "side:1"}]}}
x-labels:
  - &active {labels: {quarks.cloudfoundry.org/pod-active: active}}
  - &passive {labels: {quarks.cloudfoundry.org/pod-active: null}}
steps:
  - pods: {object: pod/web-2, ready: false}
  - wait: 10s
  - expect:
      objects: [{object: pod/web-0, metadata: *active}, {object: pod/web-1, metadata: *active}, {object: pod/web-2, metadata: *passive}]
  - pods: {object: pod/web-0, exec: 1}
  - wait: 29s
  - expect: {objects: [{object: pod/web-0, metadata: *active}]}
  - wait: 1s
  - expect:
      objects: [{object: pod/web-0, metadata: *passive}]
      explain: {qsts/web: ["web-0: passive; the probe in main failed", "web-1: active"]}
  - name: only transitions are recorded
    wait: 10m
  - expect:
      writes: 0
      events: [{object: qsts/web, reason: active-passive, count: 3}]
      metrics: {davit_statefulset_active_pods: 1}
  - name: a pod that becomes ready is probed at once
    pods: {object: pod/web-2, ready: true}
  - expect: {objects: [{object: pod/web-2, metadata: *active}]}
  - name: all entries must pass, and a hung one delays no other
    pods: {object: pod/web-1, container: side, exec: hang}
  - patch: {object: qsts/web, spec: {activePassiveProbes: {side: {exec: {command: [is-fit]}, periodSeconds: 5, timeoutSeconds: 20}}}}
  - pods: {object: pod/web-2, container: side, exec: 1}
  - wait: 5s
  - expect: {objects: [{object: pod/web-1, metadata: *active}, {object: pod/web-2, metadata: *passive}]}
  - wait: 15s
  - expect: {objects: [{object: pod/web-1, metadata: *passive}]}
  - pods: {object: qsts/web, exec: 0}
  - wait: 1m
  - expect: {objects: [{object: pod/web-*, metadata: *active}]}
  - name: a mistake in the template does not stop them
    patch: {object: qsts/web, spec: {template: {spec: {minReadySeconds: soon}}}}
  - pods: {object: pod/web-0, exec: 1}
  - wait: 5s
  - expect: {objects: [{object: pod/web-0, metadata: *passive}, {object: pod/web-1, metadata: *active}]}
  - name: without probes, no label stays
    patch: {object: qsts/web, spec: {activePassiveProbes: null, template: {spec: {minReadySeconds: null}}}}
  - expect:
      objects: [{object: pod/web-*, metadata: *passive}]
      rollouts: {statefulset/web: 0}
