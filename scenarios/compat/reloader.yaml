# Standing in for Reloader on Deployments, StatefulSets and DaemonSets.
apiVersion: davit.dev/v1
kind: Scenario
name: a take-over from Reloader rolls only where a marker is stale
start: 2026-03-07T09:00:00Z
compat: reloader
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: slow}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: stale, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: stale}}
      template:
        metadata: {labels: {app: stale}}
        spec:
          containers:
            - name: main
              image: web:1
              envFrom: [configMapRef: {name: app}]
              env: [{name: STAKATER_APP_CONFIGMAP, value: 5c2d289d83025acfe3f04ea87e45d160f79511fb}]
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: stale-annotation, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: stale-annotation}}
      template:
        metadata:
          labels: {app: stale-annotation}
          annotations:
            reloader.stakater.com/last-reloaded-from: '{"type":"CONFIGMAP","name":"app","namespace":"default","hash":"5c2d289d83025acfe3f04ea87e45d160f79511fb","containerRefs":["main"],"observedAt":1}'
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: matching, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: matching}}
      template:
        metadata: {labels: {app: matching}}
        spec:
          containers:
            - name: main
              image: web:1
              envFrom: [configMapRef: {name: app}]
              env: [{name: STAKATER_APP_CONFIGMAP, value: 26990aab9c3a42655cafdfb7596aeb5ce559d21d}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: matching-annotation, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: matching-annotation}}
      template:
        metadata:
          labels: {app: matching-annotation}
          annotations:
            reloader.stakater.com/last-reloaded-from: '{"type":"CONFIGMAP","name":"app","namespace":"default","hash":"26990aab9c3a42655cafdfb7596aeb5ce559d21d","containerRefs":["main"],"observedAt":1}'
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: unmarked, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: unmarked}}
      template:
        metadata: {labels: {app: unmarked}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: opted-out}
    spec:
      selector: {matchLabels: {app: opted-out}}
      template:
        metadata: {labels: {app: opted-out}}
        spec:
          containers:
            - name: main
              image: web:1
              envFrom: [configMapRef: {name: app}]
              env: [{name: STAKATER_APP_CONFIGMAP, value: 5c2d289d83025acfe3f04ea87e45d160f79511fb}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: overdue
      annotations:
        reloader.stakater.com/auto: "true"
        deployment.reloader.stakater.com/pause-period: 1m
        deployment.reloader.stakater.com/paused-at: "2026-03-07T08:00:00Z"
    spec:
      paused: true
      selector: {matchLabels: {app: overdue}}
      template:
        metadata: {labels: {app: overdue}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - wait: 1m
  - operator: crash
  - operator: start
  - wait: 1m
  - expect:
      rollouts:
        deployment/stale: 1
        statefulset/stale-annotation: 1
        deployment/matching*: 0
        daemonset/unmarked: 0
        deployment/opted-out: 0
        deployment/overdue: 0
      objects:
        - object: deployment/stale
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_APP_CONFIGMAP, value: 26990aab9c3a42655cafdfb7596aeb5ce559d21d}]}]}}}
        - object: deployment/overdue
          metadata: {annotations: {deployment.reloader.stakater.com/paused-at: null}}
          spec: {paused: false}
  - name: downtime loses nothing
    operator: crash
  - patch: {object: configmap/app, data: {mode: safe}}
  - operator: start
  - wait: 1s
  - expect:
      restarts:
        deployment/stale: 2
        deployment/matching*: 1
        daemonset/unmarked: 1
        deployment/opted-out: 0
---
apiVersion: davit.dev/v1
kind: Scenario
name: edits merge into one reload, which alerts and metrics report
start: 2026-03-07T09:00:00Z
compat: reloader
env:
  ALERT_ON_RELOAD: "true"
  ALERT_SINK: " Slack "
  ALERT_ADDITIONAL_INFO: prod
  METRICS_COUNT_BY_NAMESPACE: enabled
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - {apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {pin: "4711"}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata:
          labels: {app: web}
          annotations:
            reloader.stakater.com/auto: "true"
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}, secretRef: {name: db}]}]}
steps:
  - expect:
      metrics: {'reloader_reload_executed_total{success="true"}': 0, 'reloader_reload_executed_total{success="false"}': 0}
  - name: Reloader's annotation counts on the pod template too
    patch: {object: configmap/app, data: {mode: slow}}
  - wait: 500ms
  - patch: {object: secret/db, stringData: {pin: "4712"}}
  - wait: 999ms
  - expect: {restarts: {deployment/web: 0}}
  - wait: 1ms
  - expect:
      restarts: {deployment/web: 1}
      objects:
        - object: deployment/web
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_APP_CONFIGMAP, value: 26990aab9c3a42655cafdfb7596aeb5ce559d21d}]}]}}}
        - object: deployment/web
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_DB_SECRET, value: 6ed59cac256f2bdbfc024de712d2a7de4363aaf4}]}]}}}
      events: [{reason: Reloaded, message: "in 'db' of type 'SECRET'", count: 1}]
      alerts:
        - {count: 1}
        - contentType: application/json
          body: >-
            {"attachments":[{"color":"good","author_name":"Reloader","text":"prod : Reloader detected changes in *db* of type *SECRET*
            in namespace *default*. Hence reloaded *web* of type *Deployment* in namespace *default*"}]}
      metrics:
        reloader_reload_executed_total{success="true"}: 1
        reloader_reload_executed_total_by_namespace{success="true",namespace="default"}: 1
        reloader_action_total{workload_kind="Deployment",result="success"}: 1
        reloader_action_latency_seconds_count: 1
        reloader_workqueue_depth: 0
  - name: a refused reload is reported and retried; a failed alert is not
    fault: {verb: patch, object: deployment/web, error: refused}
  - fault: {verb: post, error: unavailable}
  - patch: {object: configmap/app, data: {mode: safe}}
  - wait: 1h
  - expect:
      restarts: {deployment/web: 2}
      alerts: [{count: 1}]
      events: [{reason: ReloadFail, message: "Update for 'web' of type 'Deployment' in namespace 'default' failed with error", count: 1}]
      metrics: {'reloader_reload_executed_total{success="false"}': 1}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a pause of 60s ends at 60s, though the operator restarts after 30s
start: 2026-03-07T09:00:00Z
compat: reloader
operator: {reload-strategy: annotations}
env: {ALERT_ON_RELOAD: "true"}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      annotations:
        reloader.stakater.com/auto: "true"
        deployment.reloader.stakater.com/pause-period: 60s
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: held
      annotations:
        reloader.stakater.com/auto: "true"
        deployment.reloader.stakater.com/pause-period: 60s
    spec:
      paused: true
      selector: {matchLabels: {app: held}}
      template:
        metadata: {labels: {app: held}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: bad
      annotations:
        reloader.stakater.com/auto: "true"
        deployment.reloader.stakater.com/pause-period: soon
    spec:
      selector: {matchLabels: {app: bad}}
      template:
        metadata: {labels: {app: bad}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - patch: {object: configmap/app, data: {mode: slow}}
  - wait: 1s
  - expect:
      restarts: {deployment/web: 1, deployment/held: 1, deployment/bad: 0}
      events: [{object: deployment/bad, reason: InvalidAnnotation, count: 1}]
      alerts:
        - contentType: text/plain
          body: Reloader detected changes in app of type CONFIGMAP in namespace default. Hence reloaded web of type Deployment
          count: 1
  - wait: 30s
  - operator: start
  - wait: 29999ms
  - expect:
      objects:
        - object: deployment/web
          metadata: {annotations: {deployment.reloader.stakater.com/paused-at: "2026-03-07T09:00:01Z"}}
          spec: {paused: true}
  - wait: 1ms
  - expect:
      current: deployment/web
      objects:
        - object: deployment/web
          metadata: {annotations: {deployment.reloader.stakater.com/paused-at: null}}
          spec: {paused: false}
        - object: deployment/held
          metadata: {annotations: {deployment.reloader.stakater.com/paused-at: null}}
          spec: {paused: true}
  - name: mending a bad period lets the held change through
    patch: {object: deployment/bad, metadata: {annotations: {deployment.reloader.stakater.com/pause-period: 10s}}}
  - wait: 1m
  - expect: {restarts: {deployment/web: 1, deployment/held: 1, deployment/bad: 1}, current: deployment/bad}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a new config counts only with reload-on-create
start: 2026-03-07T09:00:00Z
compat: reloader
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
              envFrom: [configMapRef: {name: app, optional: true}, configMapRef: {name: late, optional: true}]
steps:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - wait: 1m
  - delete: configmap/app
  - wait: 1m
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - wait: 1m
  - expect: {restarts: {deployment/web: 0}}
  - name: one that comes back with other content has changed
    delete: configmap/app
  - wait: 1m
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: slow}}
  - wait: 1m
  - expect: {restarts: {deployment/web: 1}}
  - operator: {reload-on-create: "true", sync-after-restart: true}
  - wait: 1m
  - expect: {restarts: {deployment/web: 1}}
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: late}, data: {mode: fast}}
  - wait: 1m
  - expect:
      restarts: {deployment/web: 2}
      objects:
        - object: deployment/web
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_LATE_CONFIGMAP, value: 5c2d289d83025acfe3f04ea87e45d160f79511fb}]}]}}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: Reloader's selectors, ignore lists and replaced keys narrow what counts
start: 2026-03-07T09:00:00Z
compat: reloader
operator:
  namespace-selector: "reload:*"
  namespaces-to-ignore: [ignored]
  resource-label-selector: team:shop
  resources-to-ignore: Secrets
  auto-annotation: example.com/auto
given:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {reload: x}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: ignored, labels: {reload: x}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: shop, labels: {team: shop}}, data: {mode: fast}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: ignored, labels: {team: shop}}, data: {mode: fast}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: other, labels: {team: shop}}, data: {mode: fast}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: unlabelled, namespace: shop}, data: {mode: fast}}
  - {apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop, labels: {team: shop}}, stringData: {pin: "4711"}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop, annotations: {example.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - name: main
              image: web:1
              envFrom: [configMapRef: {name: app}, configMapRef: {name: unlabelled}, secretRef: {name: db}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: default-key, namespace: shop, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: default-key}}
      template:
        metadata: {labels: {app: default-key}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: ignored, annotations: {example.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: other, annotations: {example.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - patch: {object: shop/configmap/unlabelled, data: {mode: slow}}
  - patch: {object: shop/secret/db, stringData: {pin: "4712"}}
  - patch: {object: ignored/configmap/app, data: {mode: slow}}
  - patch: {object: other/configmap/app, data: {mode: slow}}
  - wait: 1m
  - expect: {restarts: {"*/deployment/*": 0}}
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 1, shop/deployment/default-key: 0}}
  - patch: {object: shop/configmap/unlabelled, metadata: {labels: {team: shop}}}
  - wait: 1m
  - name: a change made outside the selector is not applied later
    expect: {restarts: {shop/deployment/web: 1}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a webhook gets each change of any config, and no workload is touched
start: 2026-03-07T09:00:00Z
compat: reloader
operator: {webhook-url: true}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - {apiVersion: v1, kind: Secret, metadata: {name: unread, annotations: {reloader.stakater.com/ignore: "true"}}, stringData: {pin: "4711"}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
always: {objects: [{object: deployment/web, metadata: {generation: 1}}]}
steps:
  - patch: {object: configmap/app, data: {mode: slow}}
  - patch: {object: secret/unread, stringData: {pin: "4712"}}
  - patch: {object: configmap/app, metadata: {labels: {a: b}}}
  - wait: 1m
  - expect: {alerts: [{body: '{"webhook":"update successful"}', contentType: application/json, count: 2}]}
  - name: the sixth attempt is the last
    fault: {verb: post, error: unavailable, times: 5}
  - patch: {object: configmap/app, data: {mode: safe}}
  - wait: 1h
  - expect: {alerts: [{count: 3}]}
  - fault: {verb: post, error: unavailable, times: 6}
  - patch: {object: configmap/app, data: {mode: fast}}
  - wait: 1h
  - expect: {alerts: [{count: 3}]}
  - name: a status is no reason to try again
    fault: {verb: post, error: throttled}
  - patch: {object: configmap/app, data: {mode: slow}}
  - wait: 1h
  - expect: {alerts: [{count: 3}]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: Reloader's own role is enough
start: 2026-03-07T09:00:00Z
compat: reloader
replicas: 2
deny:
  - {resource: secrets, verbs: create}
  - {resource: deployments, verbs: watch}
  - {resource: statefulsets, verbs: watch}
  - {resource: daemonsets, verbs: watch}
  - {resource: jobs, verbs: [watch, patch]}
  - {resource: cronjobs, verbs: [watch, patch]}
  - {resource: leases, verbs: [list, watch]}
  - {resource: pods, verbs: [list, evict]}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: report, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      schedule: "@yearly"
      jobTemplate:
        spec:
          template: {spec: {restartPolicy: Never, containers: [{name: main, image: "job:1", envFrom: [configMapRef: {name: app}]}]}}
steps:
  - expect:
      leader: 1
      absent: secret/davit-digest-key
      metrics: {davit_ready: 2}
      objects: [{object: lease/stakater-reloader-lock, spec: {holderIdentity: replica-1.1}}]
  - apply:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: late, annotations: {reloader.stakater.com/auto: "true"}}
        spec:
          selector: {matchLabels: {app: late}}
          template:
            metadata: {labels: {app: late}}
            spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - wait: 10s
  - patch: {object: configmap/app, data: {mode: slow}}
  - wait: 1s
  - expect: {restarts: {deployment/*: 1, cronjob/report: 1}, current: deployment/*}
  - wait: 10m
  - name: a standby that polls takes over within 2s
    operator: stop
    replica: leader
  - wait: 2s
  - expect: {leader: 2}
  - patch: {object: configmap/app, data: {mode: safe}}
  - wait: 1m
  - expect: {restarts: {deployment/*: 2, cronjob/report: 2}}
