apiVersion: davit.dev/v1
kind: Scenario
name: a Job that a crash kept off the record is not repeated when the references change
backend: memory
compat: reloader
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: extra}, data: {mode: fast}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: report, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      schedule: '@yearly'
      jobTemplate:
        spec:
          template:
            spec:
              containers: [{name: main, image: 'job:1', envFrom: [configMapRef: {name: app}]}]
              restartPolicy: Never
steps:
  - fault: {verb: create, resource: jobs, error: crash-after}
  - patch: {object: configmap/app, data: {mode: v1}}
  - wait: 10s
  - patch:
      object: cronjob/report
      spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: main, envFrom: [configMapRef: {name: app}, configMapRef: {name: extra}]}]}}}}}
  - operator: start
  - wait: 5m
  - expect: {restarts: {cronjob/report: 1}}
  - patch: {object: configmap/app, data: {mode: v2}}
  - wait: 5m
  - expect: {restarts: {cronjob/report: 2}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a Job that a crash kept off the record does not stand for a later change
backend: memory
compat: reloader
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: report, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      schedule: '@yearly'
      jobTemplate:
        spec:
          template:
            spec:
              containers: [{name: main, image: 'job:1', envFrom: [configMapRef: {name: app}]}]
              restartPolicy: Never
steps:
  - fault: {verb: create, resource: jobs, error: crash-after}
  - patch: {object: configmap/app, data: {mode: v1}}
  - wait: 10s
  - patch: {object: configmap/app, data: {mode: v2}}
  - operator: start
  - wait: 5s
  - expect: {restarts: {cronjob/report: 2}}
  - wait: 5m
  - expect: {restarts: {cronjob/report: 2}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a Job that a crash kept off the record does not stand for a config that it was not made with
backend: memory
compat: reloader
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: extra}, data: {mode: fast}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: report, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      schedule: '@yearly'
      jobTemplate:
        spec:
          template:
            spec:
              containers: [{name: main, image: 'job:1', envFrom: [configMapRef: {name: app}]}]
              restartPolicy: Never
steps:
  - fault: {verb: create, resource: jobs, error: crash-after}
  - patch: {object: configmap/app, data: {mode: v1}}
  - wait: 10s
  - patch:
      object: cronjob/report
      spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: main, envFrom: [configMapRef: {name: app}, configMapRef: {name: extra}]}]}}}}}
  - operator: start
  - wait: 1s
  - patch: {object: configmap/extra, data: {mode: v1}}
  - wait: 5m
  - expect: {restarts: {cronjob/report: 2}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a Job is recorded before the next one replaces it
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
  - fault: {verb: patch, object: cronjob/report, error: unavailable}
  - patch: {object: configmap/app, data: {mode: v1}}
  - wait: 1s
  - fault: {verb: create, resource: jobs, delay: 2s}
  - patch: {object: configmap/app, data: {mode: v2}}
  - wait: 1s
  - operator: crash
  - operator: start
  - wait: 5m
  - expect: {restarts: {cronjob/report: 2}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: two Jobs whose records are refused are made, and not repeated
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
  - fault: {verb: patch, object: cronjob/report, error: forbidden, for: 30s}
  - patch: {object: configmap/app, data: {mode: v1}}
  - wait: 6s
  - patch: {object: configmap/app, data: {mode: v2}}
  - wait: 20s
  - expect: {restarts: {cronjob/report: 2}}
  - operator: crash
  - wait: 10s
  - operator: start
  - wait: 5m
  - expect: {restarts: {cronjob/report: 2}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a dead process's record that lands behind its successor's Job repeats no Job
backend: memory
compat: reloader
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: report, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      schedule: '@yearly'
      jobTemplate:
        spec:
          template:
            spec:
              containers: [{name: main, image: 'job:1', envFrom: [configMapRef: {name: app}]}]
              restartPolicy: Never
steps:
  - fault: {verb: patch, object: cronjob/report, error: lands-after-crash}
  - patch: {object: configmap/app, data: {mode: v1}}
  - wait: 10s
  - patch: {object: configmap/app, data: {mode: v2}}
  - watch: {resource: cronjob, lag: 2m}
  - fault: {verb: patch, object: cronjob/report, error: crash-before}
  - operator: start
  - wait: 10s
  - expect: {restarts: {cronjob/report: 2}}
  - operator: start
  - wait: 5m
  - expect: {restarts: {cronjob/report: 2}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a name that someone else's Job has is passed over
description: It also pins the name of the first Job, on which two versions of davit must agree.
backend: memory
compat: reloader
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: report, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      schedule: '@yearly'
      jobTemplate:
        spec:
          template:
            spec:
              containers: [{name: main, image: 'job:1', envFrom: [configMapRef: {name: app}]}]
              restartPolicy: Never
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: report-cd39221c89}
    spec: {template: {spec: {containers: [{name: main, image: 'job:1'}], restartPolicy: Never}}}
steps:
  - patch: {object: configmap/app, data: {mode: v1}}
  - wait: 5s
  - expect:
      restarts: {cronjob/report: 1}
      jq: [{object: cronjob/report, query: '.metadata.annotations["davit.dev/restart-record"] | fromjson | .last.n', equals: 2}]
