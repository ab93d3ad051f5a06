apiVersion: davit.dev/v1
kind: Scenario
name: a dead process's late record does not run a CronJob again
backend: memory
start: 2026-03-07T09:00:00Z
compat: reloader
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: fast}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: report, annotations: {reloader.stakater.com/auto: "true"}}
    spec:
      jobTemplate:
        spec:
          template:
            spec:
              containers: [{name: main, envFrom: [{configMapRef: {name: app}}], image: 'job:1'}]
              restartPolicy: Never
      schedule: '@yearly'
steps:
  - patch: {object: configmap/app, data: {mode: v3}}
  - watch: {resource: cronjob, lag: 2m}
  - fault: {verb: patch, object: cronjob/report, error: lands-after-crash}
  - wait: 2m
  - patch: {object: configmap/app, data: {mode: v1}}
  - operator: start
  - wait: 10m
  - expect:
      restarts: {cronjob/report: 2}
