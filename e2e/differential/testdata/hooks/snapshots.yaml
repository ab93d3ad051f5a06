configVersion: v1
kubernetes:
  - name: whole
    kind: ConfigMap
    namespace: &home {nameSelector: {matchNames: [a, a-b]}}
    executeHookOnEvent: &never []
    executeHookOnSynchronization: false
    jqFilter: .data.k
  - {name: slim, kind: ConfigMap, namespace: *home, executeHookOnEvent: *never, keepFullObjectsInMemory: false, jqFilter: .metadata.namespace}
  - {name: by-label, kind: ConfigMap, namespace: {labelSelector: {matchLabels: {watched: "yes"}}}, executeHookOnEvent: *never}
  - {name: secrets, kind: Secret, namespace: *home, includeSnapshotsFrom: [whole, secrets, slim]}
schedule:
  - {name: tick, crontab: "* * * * * *", queue: clock, includeSnapshotsFrom: [whole, slim, by-label]}
