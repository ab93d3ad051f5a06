apiVersion: davit.dev/v1
kind: Scenario
name: a change that makes nothing stale does not start the maximum delay
operator: {restart-max-delay: 5s}
given:
  - {apiVersion: v1, kind: Secret, metadata: {name: c2}}
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: w1, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: w1}}
      template:
        metadata: {labels: {app: w1}}
        spec:
          containers: [{name: main, image: 'app:1', volumeMounts: [{name: ref1, mountPath: /ref1}]}]
          volumes: [{name: ref1, projected: {sources: [{secret: {name: c1}}]}}]
steps:
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: c1}}
  - wait: 1s
  - patch:
      object: daemonset/w1
      spec:
        template:
          spec:
            $patch: replace
            containers: [{name: main, envFrom: [{secretRef: {name: c2}}], image: 'app:1'}]
  - patch: {object: secret/c2, stringData: {a: v18}}
  - wait: 4999ms
  - expect: {restarts: {daemonset/w1: 0}}
  - wait: 1ms
  - expect: {restarts: {daemonset/w1: 1}}
