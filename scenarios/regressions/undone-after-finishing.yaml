apiVersion: davit.dev/v1
kind: Scenario
name: a restart that is undone after its rollout has finished waits its turn again
backend: memory
operator: {restart-max-concurrent: 1, restart-grace-period: 0s}
given:
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: w1, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: w1}}
      template:
        metadata: {labels: {app: w1}}
        spec:
          containers:
            - name: main
              env: [{name: ref1, valueFrom: {secretKeyRef: {name: c2, key: a}}}]
              image: app:1
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: w2, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: w2}}
      template:
        metadata: {labels: {app: w2}}
        spec:
          containers: [{name: main, image: 'app:1', volumeMounts: [{name: ref1, mountPath: /ref1}]}]
          volumes: [{name: ref1, projected: {sources: [{secret: {name: c2}}]}}]
steps:
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: c2}, stringData: {a: v4}}
  - pods: {object: daemonset/w2, startup: 1s}
  - patch: {object: secret/c2, stringData: {a: v10}}
  - operator: stop
  - undo: daemonset/w1
  - operator: start
  - wait: 500ms
  - expect:
      restarts: {daemonset/w1: 1, daemonset/w2: 1}
