apiVersion: davit.dev/v1
kind: Scenario
name: a Job that finishes while its delete is held up stays
compat: reloader
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: work, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      template:
        spec:
          containers: [{name: main, image: 'job:1', envFrom: [configMapRef: {name: app}]}]
          restartPolicy: Never
always: {counts: {job/*: {min: 1}}}
steps:
  - fault: {verb: delete, object: job/work, delay: 2m}
  - patch: {object: configmap/app, data: {mode: v1}}
  - wait: 5m
  - expect:
      restarts: {job/work: 0}
      counts: {job/*: 1}
      objects: [{object: job/work, status: {succeeded: 1}}]
---
apiVersion: davit.dev/v1
kind: Scenario
name: a Job that is suspended while its delete is held up stays
backend: memory
compat: reloader
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: work, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      template:
        spec:
          containers: [{name: main, image: 'job:1', envFrom: [configMapRef: {name: app}]}]
          restartPolicy: Never
always: {counts: {job/*: {min: 1}}}
steps:
  - fault: {verb: delete, object: job/work, delay: 20s}
  - patch: {object: configmap/app, data: {mode: v1}}
  - wait: 10s
  - patch: {object: job/work, spec: {suspend: true}}
  - wait: 20s
  - expect:
      restarts: {job/work: 0}
      counts: {job/*: 1}
      objects: [{object: job/work, spec: {suspend: true}}]
---
apiVersion: davit.dev/v1
kind: Scenario
name: a Job that changes and runs on while its delete is held up is replaced
backend: memory
compat: reloader
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: work, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      template:
        spec:
          containers: [{name: main, image: 'job:1', envFrom: [configMapRef: {name: app}]}]
          restartPolicy: Never
always: {counts: {job/*: {min: 1}}}
steps:
  - fault: {verb: delete, object: job/work, delay: 20s}
  - patch: {object: configmap/app, data: {mode: v1}}
  - wait: 10s
  - patch: {object: job/work, metadata: {labels: {team: shop}}}
  - wait: 20s
  - expect:
      restarts: {job/work: 1}
      counts: {job/*: 1}
      logs: [{message: changed under the delete, count: 1}]
---
apiVersion: davit.dev/v1
kind: Scenario
name: a CronJob's Job that finishes while its delete is held up stays
backend: memory
compat: reloader
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: report, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      schedule: '@yearly'
      concurrencyPolicy: Replace
      jobTemplate:
        spec:
          template:
            spec:
              containers: [{name: main, image: 'job:1', envFrom: [configMapRef: {name: app}]}]
              restartPolicy: Never
steps:
  - patch: {object: configmap/app, data: {mode: v1}}
  - wait: 10s
  - fault: {verb: delete, resource: jobs, delay: 2m}
  - patch: {object: configmap/app, data: {mode: v2}}
  - wait: 5m
  - expect:
      restarts: {cronjob/report: 2}
      counts: {job/report-*: 2}
