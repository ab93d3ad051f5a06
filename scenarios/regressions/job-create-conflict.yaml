apiVersion: davit.dev/v1
kind: Scenario
name: a conflict that does not say that the Job exists loses no change
backend: memory
compat: reloader
given:
  - {apiVersion: v1, kind: Secret, metadata: {name: c1}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: w1, annotations: {secret.reloader.stakater.com/reload: 'x, c1'}}
    spec:
      jobTemplate:
        spec:
          template:
            metadata: {labels: {app: w1}}
            spec: {containers: [{name: main, image: 'app:1'}], restartPolicy: Never}
      schedule: '@yearly'
steps:
  - fault: {verb: create, error: conflict}
  - patch: {object: secret/c1, stringData: {b: v9}}
  - wait: 1s
  - wait: 1m
  - expect:
      restarts: {cronjob/w1: 1}
