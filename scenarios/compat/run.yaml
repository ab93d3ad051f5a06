# Other tools' annotations under `davit run`, and asking why.
apiVersion: davit.dev/v1
kind: Scenario
name: Wave's extra configs, hash, scheduler and finalizer
start: 2026-03-07T09:00:00Z
operator: {restart-annotations: wave, restart-shared-namespaces: shared}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: flags}, data: {mode: fast}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: ca, namespace: shared}, data: {mode: fast}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: ca, namespace: private}, data: {mode: fast}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      annotations:
        wave.pusher.com/update-on-config-change: "true"
        wave.pusher.com/extra-configmaps: flags,shared/ca,private/ca
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata:
          labels: {app: web}
          annotations:
            wave.pusher.com/config-hash: f8dbe474aaf4947d7748e4e4bdc1bee3f18bd3b570c3d6c9b85fb32669815448
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: waiting
      annotations:
        wave.pusher.com/update-on-config-change: "true"
        wave.pusher.com/scheduling-disabled: default-scheduler
    spec:
      selector: {matchLabels: {app: waiting}}
      template:
        metadata: {labels: {app: waiting}}
        spec:
          containers:
            - {name: main, image: "web:1", envFrom: [configMapRef: {name: late}]}
          schedulerName: wave.pusher.com/invalid
steps:
  - patch: {object: deployment/web, metadata: {finalizers: [wave.pusher.com/finalizer]}}
  - patch: {object: private/configmap/ca, data: {mode: slow}}
  - wait: 1m
  - expect: {rollouts: {deployment/*: 0}, events: [{object: deployment/web, message: finalizer, count: 1}]}
  - patch: {object: configmap/flags, data: {mode: slow}}
  - wait: 1m
  - patch: {object: shared/configmap/ca, data: {mode: slow}}
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: late}, data: {mode: fast}}
  - wait: 1m
  - expect:
      restarts: {deployment/web: 2, deployment/waiting: 0}
      objects:
        - object: deployment/web
          metadata: {finalizers: [wave.pusher.com/finalizer]}
          spec: {template: {metadata: {annotations: {wave.pusher.com/config-hash: f8dbe474aaf4947d7748e4e4bdc1bee3f18bd3b570c3d6c9b85fb32669815448}}}}
        - object: deployment/waiting
          metadata: {annotations: {wave.pusher.com/scheduling-disabled: null}}
          spec: {template: {spec: {schedulerName: default-scheduler}}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: several opt-ins on one workload make one restart, and none counts unasked
start: 2026-03-07T09:00:00Z
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      annotations:
        davit.dev/restart: "true"
        reloader.stakater.com/auto: "true"
        com.xing.deployment-restart: enabled
        wave.pusher.com/update-on-config-change: "true"
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: reloader, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: reloader}}
      template:
        metadata: {labels: {app: reloader}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: xing, annotations: {com.xing.deployment-restart: enabled}}
    spec:
      selector: {matchLabels: {app: xing}}
      template:
        metadata: {labels: {app: xing}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: wave, annotations: {wave.pusher.com/update-on-config-change: "true"}}
    spec:
      selector: {matchLabels: {app: wave}}
      template:
        metadata: {labels: {app: wave}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - patch: {object: configmap/app, data: {mode: safe}}
  - wait: 1m
  - expect: {restarts: {deployment/web: 1, deployment/reloader: 0, deployment/xing: 0, deployment/wave: 0}}
  - operator: {restart-annotations: [reloader, xing, wave]}
  - wait: 1m
  - patch: {object: configmap/app, data: {mode: slow}}
  - wait: 1m
  - expect:
      restarts: {deployment/web: 2, deployment/reloader: 1, deployment/xing: 1, deployment/wave: 1}
      current: deployment/*
      objects:
        - object: deployment/web
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_APP_CONFIGMAP, value: 26990aab9c3a42655cafdfb7596aeb5ce559d21d}]}]}}}
        - object: deployment/web
          metadata: {annotations: {com.xing.deployment-restart.applied-config-checksums: '{"configmap/default/app":"c3e46b4d9be12061"}'}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: explain says why an expected restart does not come
start: 2026-03-07T09:00:00Z
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - {apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {pin: "4711"}}
  - {apiVersion: v1, kind: Secret, metadata: {name: tls}, stringData: {pin: "4711"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: spare}, data: {mode: fast}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, annotations: {davit.dev/restart: "true", davit.dev/restart-ignore: secret/tls}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - name: main
              image: web:1
              envFrom: [configMapRef: {name: app}, secretRef: {name: tls}]
              env: [{name: PIN, valueFrom: {secretKeyRef: {name: db, key: pin}}}]
          volumes: [{name: spare, configMap: {name: spare}}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: misplaced}
    spec:
      selector: {matchLabels: {app: misplaced}}
      template:
        metadata:
          labels: {app: misplaced}
          annotations:
            davit.dev/restart: "true"
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - patch: {object: configmap/spare, data: {mode: slow}}
  - patch: {object: secret/tls, stringData: {pin: "4712"}}
  - wait: 1m
  - expect:
      restarts: {deployment/web: 0}
      explain:
        deployment/web: [configmap/app, secret/db, configmap/spare, mount, secret/tls, restart-ignore]
        deployment/misplaced: [pod template]
  - patch: {object: configmap/app, data: {mode: slow}}
  - wait: 2s
  - expect: {explain: {deployment/web: [configmap/app changed (key mode), 3s]}}
  - wait: 1m
  - operator: crash
  - operator: start
  - name: the last restart outlasts the process
    expect: {explain: {deployment/web: ["2026-03-07T09:01:05Z"]}}
