apiVersion: davit.dev/v1
kind: Scenario
name: a change to a config that is no longer read does not count towards the maximum delay
operator: {restart-max-delay: 5s}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c3}}
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: w2}
    spec:
      selector: {matchLabels: {app: w2}}
      template: {metadata: {labels: {app: w2}}, spec: {containers: [{name: main, image: 'app:1'}]}}
steps:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: c2}}
  - apply:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: w2, annotations: {davit.dev/restart: "true"}}
      spec:
        selector: {matchLabels: {app: w2}}
        template:
          metadata: {labels: {app: w2}}
          spec:
            containers: [{name: main, image: 'app:1', volumeMounts: [{name: ref0, mountPath: /ref0}]}]
            volumes: [{name: ref0, configMap: {name: c2}}]
        updateStrategy: {type: OnDelete}
  - patch: {object: configmap/c2, data: {a: v13}}
  - wait: 1s
  - patch:
      object: daemonset/w2
      spec:
        template:
          spec:
            $patch: replace
            containers: [{name: main, image: 'app:1'}]
            initContainers: [{name: setup, image: 'app:1', volumeMounts: [{name: ref0, mountPath: /ref0}]}]
            volumes: [{name: ref0, projected: {sources: [{configMap: {name: c3}}]}}]
  - patch: {object: configmap/c3, data: {a: v14}}
  - wait: 4999ms
  - expect: {restarts: {daemonset/w2: 0}}
  - wait: 1ms
  - expect: {restarts: {daemonset/w2: 1}}
