apiVersion: davit.dev/v1
kind: Scenario
name: a new process does not run a CronJob whose configs are unchanged
backend: memory
compat: reloader
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c1}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: w1}
    spec:
      jobTemplate:
        spec:
          template:
            metadata: {annotations: {configmap.reloader.stakater.com/auto: "true"}, labels: {app: w1}}
            spec:
              containers: [{name: main, image: 'app:1', volumeMounts: [{name: ref1, mountPath: /ref1}]}]
              restartPolicy: Never
              volumes: [{name: ref1, configMap: {name: c1}}]
      schedule: '@yearly'
steps:
  - operator: start
  - wait: 1m
  - expect:
      restarts: {cronjob/w1: 0}
