apiVersion: davit.dev/v1
kind: Scenario
name: a record that keeps being removed is written again less and less often
given: [manifests/web.yaml]
steps:
  - expect: {writes: 2}
  - &remove
    patch: {object: deployment/web, metadata: {annotations: {davit.dev/restart-record: null}}}
  - *remove
  - name: the first two times, at once
    expect: {writes: 2}
  - *remove
  - expect: {writes: 0, events: [{object: deployment/web, reason: RecordOverwritten, count: 1}]}
  - wait: 1s
  - expect: {writes: 1}
  - *remove
  - wait: 1s
  - expect: {writes: 0}
  - name: a change is still applied on time
    patch: {object: configmap/app, data: {level: debug}}
  - wait: 5s
  - expect: {restarts: {deployment/web: 1}, current: [deployment/web]}
