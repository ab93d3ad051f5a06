# Wave's opt-in.
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 25: Wave's opt-in follows single keys"
start: 2026-03-07T09:00:00Z
operator: {restart-annotations: wave}
given:
  - manifests/app.yaml
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop, annotations: {wave.pusher.com/update-on-config-change: "true"}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - {name: main, image: "web:1", env: [{name: MODE, valueFrom: {configMapKeyRef: {name: app, key: mode}}}]}
steps:
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 0}}
  - patch: {object: shop/configmap/app, data: {other: a}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 0}}
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 1}, current: shop/deployment/web}
