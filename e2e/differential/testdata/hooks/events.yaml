configVersion: v1
onStartup: 10
kubernetes:
  - kind: cm
    namespace: &home {nameSelector: {matchNames: [a, a-b]}}
  - {name: bare, kind: ConfigMap, namespace: *home, keepFullObjectsInMemory: false}
  - {name: deletions, kind: configmaps, namespace: *home, executeHookOnEvent: [Deleted], queue: apart}
  - {name: additions, apiVersion: v1, kind: CONFIGMAP, namespace: *home, watchEvent: [Added], executeHookOnSynchronization: false}
  - {name: spaces, kind: Namespace, labelSelector: {matchLabels: {watched: "yes"}}}
  - {name: secrets, kind: Secret, namespace: *home}
