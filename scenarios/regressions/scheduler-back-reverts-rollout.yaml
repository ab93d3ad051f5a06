apiVersion: davit.dev/v1
kind: Scenario
name: giving Wave's scheduler back reverts a rollout that covered a change
description: The pod from before the edit survives, so the restart is needed.
operator: {restart-annotations: 'reloader,xing,wave'}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c2}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: w1
      annotations:
        wave.pusher.com/scheduling-disabled: default-scheduler
        wave.pusher.com/update-on-config-change: "true"
    spec:
      selector: {matchLabels: {app: w1}}
      template:
        metadata: {labels: {app: w1}}
        spec:
          containers: [{name: side, image: 'app:1'}]
          schedulerName: wave.pusher.com/invalid
          volumes: [{name: ref0, configMap: {name: c2}}]
steps:
  - pods: {object: deployment/w1, startup: 1s}
  - patch: {object: configmap/c2, binaryData: {bin: djEw}}
  - undo: deployment/w1
  - wait: 5s
  - expect: {restarts: {deployment/w1: 1}}
