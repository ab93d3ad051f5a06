# Reloader's annotations, markers and Events.
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 14: auto sets the variable and emits Reloaded"
start: 2026-03-07T09:00:00Z
compat: reloader
given: [manifests/app.yaml, manifests/web.yaml]
steps:
  - patch: {object: shop/deployment/web, metadata: {annotations: {reloader.stakater.com/auto: "true"}}}
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 1m
  - expect:
      restarts: {shop/deployment/web: 1}
      objects:
        - object: shop/deployment/web
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_APP_CONFIGMAP, value: 26990aab9c3a42655cafdfb7596aeb5ce559d21d}]}]}}}
      events:
        - {object: shop/deployment/web, count: 1}
        - reason: Reloaded
          message: Changes detected in 'app' of type 'CONFIGMAP' in namespace 'shop', Updated 'web' of type 'Deployment' in namespace 'shop'
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 15: the annotations strategy writes its marker"
start: 2026-03-07T08:59:59Z # The grace period puts the reload at 09:00:00.
compat: reloader
operator: {reload-strategy: annotations}
given: [manifests/app.yaml, manifests/web.yaml]
steps:
  - patch: {object: shop/deployment/web, metadata: {annotations: {reloader.stakater.com/auto: "true"}}}
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 1m
  - expect:
      restarts: {shop/deployment/web: 1}
      objects:
        - object: shop/deployment/web
          spec: {template: {spec: {containers: [{name: main, env: null}]}}}
      jq:
        - object: shop/deployment/web
          query: .spec.template.metadata.annotations["reloader.stakater.com/last-reloaded-from"]
          equals: '{"type":"CONFIGMAP","name":"app","namespace":"shop","hash":"26990aab9c3a42655cafdfb7596aeb5ce559d21d","containerRefs":["main"],"observedAt":1772874000}'
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 16: a named pattern needs no reference, and beats auto false"
start: 2026-03-07T09:00:00Z
compat: reloader
given:
  - manifests/app.yaml
  - manifests/web.yaml
  - {apiVersion: v1, kind: Secret, metadata: {name: db-eu.v2, namespace: shop}, stringData: {pin: "4711"}}
  - {apiVersion: v1, kind: Secret, metadata: {name: mydb-eu, namespace: shop}, stringData: {pin: "4711"}}
steps:
  - patch: {object: shop/deployment/web, metadata: {annotations: {reloader.stakater.com/auto: "false"}}}
  - patch: {object: shop/deployment/web, metadata: {annotations: {secret.reloader.stakater.com/reload: "x, db-.*"}}}
  - patch: {object: shop/secret/mydb-eu, stringData: {pin: "4712"}}
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 0}}
  - patch: {object: shop/secret/db-eu.v2, stringData: {pin: "4712"}}
  - wait: 1m
  - expect:
      restarts: {shop/deployment/web: 1}
      objects:
        - object: shop/deployment/web
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_DB_EU_V2_SECRET, value: 6ed59cac256f2bdbfc024de712d2a7de4363aaf4}]}]}}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 17: a pattern is anchored without a group"
start: 2026-03-07T09:00:00Z
compat: reloader
given:
  - manifests/app.yaml
  - manifests/web.yaml
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: apple, namespace: shop}, data: {mode: fast}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: buzz, namespace: shop}, data: {mode: fast}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: map, namespace: shop}, data: {mode: fast}}
steps:
  - patch: {object: shop/deployment/web, metadata: {annotations: {configmap.reloader.stakater.com/reload: ap|zz}}}
  - patch: {object: shop/configmap/map, data: {mode: slow}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 0}}
  - patch: {object: shop/configmap/apple, data: {mode: slow}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 1}}
  - patch: {object: shop/configmap/buzz, data: {mode: slow}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 2}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 18: search needs a match of exactly true, and no ignore"
start: 2026-03-07T09:00:00Z
compat: reloader
given: [manifests/app.yaml, manifests/web.yaml]
steps:
  - patch: {object: shop/deployment/web, metadata: {annotations: {reloader.stakater.com/search: "true"}}}
  - patch: {object: shop/configmap/app, metadata: {annotations: {reloader.stakater.com/match: "True"}}}
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 0}}
  - patch: {object: shop/configmap/app, metadata: {annotations: {reloader.stakater.com/match: "true", reloader.stakater.com/ignore: "true"}}}
  - patch: {object: shop/configmap/app, data: {mode: safe}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 0}}
  - patch: {object: shop/configmap/app, metadata: {annotations: {reloader.stakater.com/ignore: null}}}
  - wait: 1m
  - name: changes that did not count are not applied later
    expect: {restarts: {shop/deployment/web: 0}}
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 1}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 19: an exclude list counts only on the workload"
start: 2026-03-07T09:00:00Z
compat: reloader
given:
  - manifests/app.yaml
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      namespace: shop
      annotations:
        reloader.stakater.com/auto: "true"
        configmaps.exclude.reloader.stakater.com/reload: "x, app"
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: api, namespace: shop, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: api}}
      template:
        metadata:
          labels: {app: api}
          annotations:
            configmaps.exclude.reloader.stakater.com/reload: "x, app"
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 0, shop/deployment/api: 1}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 20: any key on the workload hides those of the template"
start: 2026-03-07T09:00:00Z
compat: reloader
given:
  - manifests/app.yaml
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop, annotations: {reloader.stakater.com/search: "false"}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata:
          labels: {app: web}
          annotations:
            reloader.stakater.com/auto: "true"
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 0}}
  - patch: {object: shop/deployment/web, metadata: {annotations: {reloader.stakater.com/search: null}}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 0}}
  - patch: {object: shop/configmap/app, data: {mode: safe}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 1}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 21: an init container's mount marks the first container"
start: 2026-03-07T09:00:00Z
compat: reloader
given:
  - manifests/app.yaml
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - {name: main, image: "web:1"}
            - {name: side, image: "side:1"}
          initContainers: [{name: init, image: "init:1", volumeMounts: [{name: app, mountPath: /app}]}]
          volumes: [{name: app, configMap: {name: app}}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: unmounted, namespace: shop, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: unmounted}}
      template:
        metadata: {labels: {app: unmounted}}
        spec:
          containers:
            - {name: main, image: "web:1"}
          volumes: [{name: app, configMap: {name: app}}]
steps:
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 1m
  - expect:
      restarts: {shop/deployment/web: 1, shop/deployment/unmounted: 0}
      objects:
        - object: shop/deployment/web
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_APP_CONFIGMAP, value: 26990aab9c3a42655cafdfb7596aeb5ce559d21d}]}]}}}
        - object: shop/deployment/web
          spec: {template: {spec: {containers: [{name: side, env: null}]}}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 22: a pause ends on time, through later changes and a new process"
start: 2026-03-07T08:59:59Z # The grace period puts the reload at 09:00:00.
compat: reloader
given: [manifests/app.yaml, manifests/web.yaml]
steps:
  - patch: {object: shop/deployment/web, metadata: {annotations: {reloader.stakater.com/auto: "true", deployment.reloader.stakater.com/pause-period: 5m}}}
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 1m
  - patch: {object: shop/configmap/app, data: {mode: safe}}
  - wait: 41s
  - operator: crash
  - operator: start
  - wait: 199999ms
  - expect:
      objects:
        - object: shop/deployment/web
          metadata: {annotations: {deployment.reloader.stakater.com/paused-at: "2026-03-07T09:00:00Z"}}
          spec: {paused: true}
        - object: shop/deployment/web
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_APP_CONFIGMAP, value: 97ddf76f24078297755805caa07c25583b37710c}]}]}}}
  - wait: 1ms
  - expect:
      current: shop/deployment/web
      objects:
        - object: shop/deployment/web
          metadata: {annotations: {deployment.reloader.stakater.com/paused-at: null}}
          spec: {paused: false}
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 23: a CronJob gets one Job, and keeps its spec"
start: 2026-03-07T09:00:00Z
compat: reloader
given:
  - manifests/app.yaml
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: report, namespace: shop, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      schedule: "@yearly"
      jobTemplate:
        spec:
          template: {spec: {restartPolicy: Never, containers: [{name: main, image: "job:1", envFrom: [configMapRef: {name: app}]}]}}
steps:
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - wait: 1m
  - expect:
      counts: {shop/job/*: 1}
      restarts: {shop/cronjob/report: 1}
      objects:
        - {object: shop/cronjob/report, metadata: {generation: 1}}
        - {object: shop/job/report-*, metadata: {annotations: {cronjob.kubernetes.io/instantiate: manual}}}
        - object: shop/job/report-*
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_APP_CONFIGMAP, value: 26990aab9c3a42655cafdfb7596aeb5ce559d21d}]}]}}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: "acceptance 24: a deletion removes the variable, or writes the fixed hash"
start: 2026-03-07T09:00:00Z
compat: reloader
operator: {reload-on-delete: "true"}
given:
  - manifests/app.yaml
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: other, namespace: shop}, data: {mode: fast}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - name: main
              image: web:1
              envFrom: [configMapRef: {name: app}]
              env: [{name: STAKATER_APP_CONFIGMAP, value: 5c2d289d83025acfe3f04ea87e45d160f79511fb}, {name: KEPT, value: a}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: unmarked, namespace: shop, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: unmarked}}
      template:
        metadata: {labels: {app: unmarked}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: api, namespace: shop, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      selector: {matchLabels: {app: api}}
      template:
        metadata: {labels: {app: api}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: other}]}]}
steps:
  - delete: shop/configmap/app
  - wait: 1m
  - expect:
      restarts: {shop/deployment/web: 1, shop/deployment/unmarked: 0}
      jq:
        - object: shop/deployment/web
          query: "[.spec.template.spec.containers[0].env[].name]"
          equals: [KEPT]
  - apply: manifests/app.yaml
  - wait: 1m
  - operator: {reload-on-delete: "true", reload-strategy: annotations}
  - delete: shop/configmap/other
  - wait: 1m
  - expect:
      restarts: {shop/deployment/api: 1}
      jq:
        - object: shop/deployment/api
          query: .spec.template.metadata.annotations["reloader.stakater.com/last-reloaded-from"] | fromjson | .hash
          equals: aae45badef99284e4dae01d6046154ea9d99532f
