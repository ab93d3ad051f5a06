apiVersion: davit.dev/v1
kind: Scenario
name: a marker from before its config came is not taken for a restart by Reloader
description: The marker is that of v2. The pod starts with v1.
backend: memory
compat: reloader
operator: {reload-on-create: true}
given:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - name: main
              image: web:1
              env: [{name: STAKATER_APP_CONFIGMAP, value: 2127f14bbacfe769851a6fa19b117a17b6996afd}]
              envFrom: [configMapRef: {name: app}]
steps:
  - operator: crash
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: v1}}
  - patch: {object: configmap/app, data: {mode: v2}}
  - operator: start
  - wait: 1m
  - expect: {restarts: {deployment/web: 1}, current: [deployment/web]}
