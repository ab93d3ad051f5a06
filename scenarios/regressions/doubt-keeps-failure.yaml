apiVersion: davit.dev/v1
kind: Scenario
name: a failed rollout that recovers in doubt holds the rest until it has restarted
backend: memory
compat: reloader
operator: {restart-max-concurrent: 1, restart-progress-deadline: 30s}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c1}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: w1, annotations: {configmap.reloader.stakater.com/reload: c1}}
    spec:
      selector: {matchLabels: {app: w1}}
      template: {metadata: {labels: {app: w1}}, spec: {containers: [{name: main, image: 'app:1'}]}}
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: w3, annotations: {reloader.stakater.com/auto: "1"}}
    spec:
      selector: {matchLabels: {app: w3}}
      template:
        metadata: {labels: {app: w3}}
        spec:
          containers: [{name: main, image: 'app:1', volumeMounts: [{name: ref0, mountPath: /ref0}]}]
          volumes: [{name: ref0, projected: {sources: [{configMap: {name: c1}}]}}]
steps:
  - pods: {object: daemonset/w3, ready: false}
  - patch: {object: configmap/c1, data: {a: v7}}
  - wait: 30s
  - patch: {object: configmap/c1, data: {a: v9}}
  - patch: {object: configmap/c1, data: {a: v7}}
  - wait: 1s
  - pods: {object: daemonset/w3, ready: true}
  - expect:
      restarts: {daemonset/w3: 1, deployment/w1: 0}
  - wait: 1s
  - expect:
      restarts: {daemonset/w3: 2, deployment/w1: 1}
