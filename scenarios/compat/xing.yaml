# Standing in for xing's controller.
apiVersion: davit.dev/v1
kind: Scenario
name: xing's settings, metrics and role
start: 2026-03-07T09:00:00Z
compat: kubernetes-deployment-restart-controller
operator: {r: 10, namespaces: default}
env: {RESTART_CHECK_PERIOD: "4000", RESTART_GRACE_PERIOD: "60"}
replicas: 1
deny: [{resource: leases}, {resource: secrets, verbs: create}]
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: unread}, data: {mode: fast}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, annotations: {com.xing.deployment-restart: enabled}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db, annotations: {com.xing.deployment-restart: enabled}}
    spec:
      selector: {matchLabels: {app: db}}
      template:
        metadata: {labels: {app: db}}
        spec:
          containers:
            - {name: main, image: "web:1"}
          volumes: [{name: app, configMap: {name: app}}]
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: agent, annotations: {com.xing.deployment-restart: enabled}}
    spec:
      selector: {matchLabels: {app: agent}}
      template:
        metadata: {labels: {app: agent}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: shouting, annotations: {com.xing.deployment-restart: Enabled}}
    spec:
      selector: {matchLabels: {app: shouting}}
      template:
        metadata: {labels: {app: shouting}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - wait: 1m
  - expect:
      leader: 1
      absent: [lease/*, secret/*]
      metrics:
        deployment_restart_controller_configs_total: 2
        deployment_restart_controller_deployments_total: 2
        deployment_restart_controller_deployment_annotation_updates_total: 2
        deployment_restart_controller_deployment_restarts_total: 0
        deployment_restart_controller_changes_waiting_total: 0
        deployment_restart_controller_resource_versions_total: {min: 5}
  - name: the window closes at 70s, and the next check is at 72s
    patch: {object: configmap/app, data: {mode: slow}}
  - wait: 11999ms
  - expect: {restarts: {deployment/web: 0}, metrics: {deployment_restart_controller_changes_waiting_total: {min: 1}}}
  - wait: 1ms
  - expect:
      restarts: {deployment/web: 1, statefulset/db: 1, daemonset/agent: 0, deployment/shouting: 0}
      events: [{count: 0}]
      metrics:
        deployment_restart_controller_deployment_annotation_updates_total: 4
        deployment_restart_controller_deployment_restarts_total: 2
        deployment_restart_controller_changes_processed_total: {min: 1}
        deployment_restart_controller_changes_waiting_total: 0
  - name: binaryData counts in a volume
    patch: {object: configmap/app, binaryData: {blob: AP8=}}
  - wait: 1m
  - expect: {restarts: {deployment/web: 1, statefulset/db: 2}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a refused patch is retried, and an ignored one gets no Event
start: 2026-03-07T09:00:00Z
compat: kubernetes-deployment-restart-controller
operator: {ignored-errors: [quota, "admission webhook"]}
given: [manifests/app.yaml, manifests/xing-web.yaml]
steps:
  - fault: {verb: patch, error: refused, times: 2}
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 1}, events: [{count: 0}]}
  - fault: {verb: patch, error: forbidden, times: 2}
  - patch: {object: shop/configmap/app, data: {mode: fast}}
  - wait: 1m
  - expect:
      restarts: {shop/deployment/web: 2}
      events: [{reason: WriteRefused, count: 1}]
      objects:
        - object: shop/deployment/web
          metadata:
            annotations:
              com.xing.deployment-restart.applied-config-checksums: '{"configmap/shop/app":"819cceaa52adb92b"}'
---
apiVersion: davit.dev/v1
kind: Scenario
name: a clean exit restarts at once what has changed twice
start: 2026-03-07T09:00:00Z
compat: kubernetes-deployment-restart-controller
replicas: 1
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: other}, data: {mode: fast}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: twice, annotations: {com.xing.deployment-restart: enabled}}
    spec:
      selector: {matchLabels: {app: twice}}
      template:
        metadata: {labels: {app: twice}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: once, annotations: {com.xing.deployment-restart: enabled}}
    spec:
      selector: {matchLabels: {app: once}}
      template:
        metadata: {labels: {app: once}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: other}]}]}
steps:
  - wait: 1m
  - patch: {object: configmap/app, data: {mode: slow}}
  - patch: {object: configmap/other, data: {mode: slow}}
  - wait: 1s
  - patch: {object: configmap/app, data: {mode: safe}}
  - operator: stop
  - expect:
      restarts: {deployment/twice: 1, deployment/once: 0}
      objects: [{object: lease/davit, spec: {holderIdentity: ""}}]
  - operator: start
  - wait: 1m
  - expect: {restarts: {deployment/twice: 1, deployment/once: 1}, current: deployment/*}
