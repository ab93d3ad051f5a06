apiVersion: davit.dev/v1
kind: Scenario
name: the rollout that gives Wave's scheduler back is not called someone else's
backend: memory
operator: {restart-annotations: wave}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      annotations: {wave.pusher.com/update-on-config-change: "true"}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers: [{name: main, image: 'web:1', envFrom: [configMapRef: {name: app}]}]
          schedulerName: wave.pusher.com/invalid
steps:
  - patch: {object: configmap/app, data: {mode: slow}}
  - patch: {object: deployment/web, metadata: {annotations: {wave.pusher.com/scheduling-disabled: default-scheduler}}}
  - wait: 1m
  - expect:
      restarts: {deployment/web: 0}
      logs:
        - {message: the rollout that gives its scheduler back, count: 1}
        - {message: someone else's rollout, count: 0}
