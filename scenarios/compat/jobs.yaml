# Standing in for Reloader on CronJobs and Jobs.
apiVersion: davit.dev/v1
kind: Scenario
name: a CronJob gets no Job while suspended, and keeps its concurrency policy
start: 2026-03-07T09:00:00Z
compat: reloader
operator: {auto-reload-all: true}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: allow}
    spec:
      schedule: "@yearly"
      jobTemplate:
        spec:
          template: {spec: {restartPolicy: Never, containers: [{name: main, image: "job:1", envFrom: [configMapRef: {name: app}]}]}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: forbid}
    spec:
      schedule: "@yearly"
      concurrencyPolicy: Forbid
      jobTemplate:
        spec:
          template: {spec: {restartPolicy: Never, containers: [{name: main, image: "job:1", envFrom: [configMapRef: {name: app}]}]}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: replace}
    spec:
      schedule: "@yearly"
      concurrencyPolicy: Replace
      jobTemplate:
        spec:
          template: {spec: {restartPolicy: Never, containers: [{name: main, image: "job:1", envFrom: [configMapRef: {name: app}]}]}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: suspended}
    spec:
      schedule: "@yearly"
      suspend: true
      jobTemplate:
        spec:
          template: {spec: {restartPolicy: Never, containers: [{name: main, image: "job:1", envFrom: [configMapRef: {name: app}]}]}}
always: {counts: {job/suspended-*: 0}}
steps:
  - patch: {object: configmap/app, data: {mode: slow}}
  - wait: 10s
  - expect: {counts: {job/allow-*: 1, job/forbid-*: 1, job/replace-*: 1}}
  - name: while those Jobs run
    patch: {object: configmap/app, data: {mode: safe}}
  - wait: 10s
  - expect:
      counts: {job/allow-*: 2, job/forbid-*: 1, job/replace-*: 1}
      restarts: {cronjob/replace: 2}
      events: [{object: cronjob/forbid, reason: AwaitingJob, count: 1}]
      objects:
        - object: job/replace-*
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_APP_CONFIGMAP, value: 97ddf76f24078297755805caa07c25583b37710c}]}]}}}
  - wait: 2m
  - expect: {counts: {job/forbid-*: 2}}
  - patch: {object: cronjob/suspended, spec: {suspend: false}}
  - wait: 1h
  - expect: {restarts: {cronjob/allow: 2, cronjob/forbid: 2, cronjob/replace: 2}}
  - operator: {auto-reload-all: true, ignored-workload-types: cronjobs}
  - patch: {object: configmap/app, data: {mode: fast}}
  - wait: 1m
  - expect: {restarts: {cronjob/allow: 2}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a CronJob gets one Job for each change, wherever the operator crashes
start: 2026-03-07T09:00:00Z
compat: reloader
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: report, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      schedule: "@yearly"
      jobTemplate:
        spec:
          template: {spec: {restartPolicy: Never, containers: [{name: main, image: "job:1", envFrom: [configMapRef: {name: app}]}]}}
steps:
  - name: before the Job
    fault: {verb: create, resource: jobs, error: crash-before}
  - patch: {object: configmap/app, data: {mode: v1}}
  - wait: 5s
  - operator: start
  - wait: 2m
  - expect: {counts: {job/*: 1}}
  - name: after the Job
    fault: {verb: create, resource: jobs, error: crash-after}
  - patch: {object: configmap/app, data: {mode: v2}}
  - wait: 5s
  - operator: start
  - wait: 2m
  - expect: {counts: {job/*: 2}}
  - name: with the Job on its way
    fault: {verb: create, resource: jobs, error: lands-after-crash}
  - patch: {object: configmap/app, data: {mode: v3}}
  - wait: 5s
  - operator: start
  - wait: 2m
  - expect: {counts: {job/*: 3}}
  - name: after the record
    fault: {verb: patch, resource: cronjobs, error: crash-after}
  - patch: {object: configmap/app, data: {mode: v4}}
  - wait: 5s
  - operator: start
  - wait: 2m
  - expect: {counts: {job/*: 4}}
  - name: a value that it has had before
    patch: {object: configmap/app, data: {mode: v1}}
  - fault: {verb: create, resource: jobs, error: lost-response}
  - wait: 2m
  - expect: {counts: {job/*: 5}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a running Job is replaced once, wherever the operator crashes
start: 2026-03-07T09:00:00Z
compat: reloader
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: finished, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      template: {spec: {restartPolicy: Never, containers: [{name: main, image: "job:1", envFrom: [configMapRef: {name: app}]}]}}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: suspended, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      suspend: true
      template: {spec: {restartPolicy: Never, containers: [{name: main, image: "job:1", envFrom: [configMapRef: {name: app}]}]}}
always: {restarts: {job/finished: 0, job/suspended: 0}}
steps:
  - name: only migrate runs on
    pods: {object: job/migrate, ready: false}
  - apply:
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: migrate, annotations: {reloader.stakater.com/auto: "true"}}
        spec:
          template: {spec: {restartPolicy: Never, containers: [{name: main, image: "job:1", envFrom: [configMapRef: {name: app}]}]}}
  - wait: 2m
  - name: after the copy is made
    fault: {verb: create, resource: jobs, error: crash-after}
  - patch: {object: configmap/app, data: {mode: v1}}
  - wait: 5s
  - operator: start
  - wait: 1m
  - expect:
      restarts: {job/migrate: 1}
      counts: {job/migrate*: 1}
      objects:
        - object: job/migrate
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_APP_CONFIGMAP, value: ed582b1a77512f3b0b44b604758a2dcfabb47baa}]}]}}}
  - name: after the Job is deleted
    fault: {verb: delete, resource: jobs, error: crash-after}
  - patch: {object: configmap/app, data: {mode: v2}}
  - wait: 5s
  - operator: start
  - wait: 1m
  - expect:
      restarts: {job/migrate: 2}
      counts: {job/migrate*: 1}
      objects:
        - object: job/migrate
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_APP_CONFIGMAP, value: 2127f14bbacfe769851a6fa19b117a17b6996afd}]}]}}}
  - name: after it is made again
    fault: {verb: create, resource: jobs, skip: 1, error: crash-after}
  - patch: {object: configmap/app, data: {mode: v3}}
  - wait: 5s
  - operator: start
  - wait: 1m
  - expect:
      restarts: {job/migrate: 3}
      counts: {job/migrate*: 1}
      objects:
        - object: job/migrate
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_APP_CONFIGMAP, value: c8a057333b6be0ee9c35bee97d9080d4d8b47731}]}]}}}
  - name: after the copy is deleted
    fault: {verb: delete, resource: jobs, skip: 1, error: crash-after}
  - patch: {object: configmap/app, data: {mode: v4}}
  - wait: 5s
  - operator: start
  - wait: 1m
  - expect:
      restarts: {job/migrate: 4}
      counts: {job/migrate*: 1}
      objects:
        - object: job/migrate
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_APP_CONFIGMAP, value: 5438c87af1eb56b4c78196fc7f21568c17afc1a6}]}]}}}
  - name: with the deletion on its way
    fault: {verb: delete, resource: jobs, error: lands-after-crash}
  - patch: {object: configmap/app, data: {mode: v5}}
  - wait: 5s
  - operator: start
  - wait: 1m
  - expect:
      restarts: {job/migrate: 5}
      counts: {job/migrate*: 1}
      objects:
        - object: job/migrate
          spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_APP_CONFIGMAP, value: f4855a9d632aca27dc36be717d9c07cffe816adf}]}]}}}
