apiVersion: davit.dev/v1
kind: Scenario
name: a paused Deployment gets its evicted pod back, and the eviction ends
backend: memory
start: 2030-10-27T00:00:00Z
operator: {restart-grace-period: 0s}
steps:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: c2}}
  - pods: {object: deployment/w1, startup: 1s}
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: w1, annotations: {davit.dev/restart: "true", davit.dev/restart-strategy: evict}}
      spec:
        selector: {matchLabels: {app: w1}}
        template:
          metadata: {labels: {app: w1}}
          spec: {containers: [{name: main, envFrom: [{configMapRef: {name: c2}}], image: 'app:1'}]}
  - patch: {object: deployment/w1, spec: {paused: true}}
  - patch: {object: configmap/c2, data: {a: v19}}
  - wait: 1m
  - expect:
      restarts: {deployment/w1: 1}
      current: [deployment/w1]
      unfinished: 0
