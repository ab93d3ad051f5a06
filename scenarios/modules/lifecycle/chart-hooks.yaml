apiVersion: davit.dev/v1
kind: Scenario
name: a release waits for its chart's hook Job, and a change to that alone is deployed
operator: {modules-dir: modules, helm-timeout: 5m, restart: false}
files:
  modules/web/templates/app.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}"
  modules/web/templates/migrate.yaml: |
    apiVersion: batch/v1
    kind: Job
    metadata: {name: migrate, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}}
    spec:
      template:
        spec: {restartPolicy: Never, containers: [{name: main, image: "migrate:{{ .Values.web.schema }}"}]}
  modules/web/templates/notify.yaml: |
    apiVersion: v1
    kind: Pod
    metadata: {name: notify, annotations: {helm.sh/hook: post-install, helm.sh/hook-delete-policy: hook-succeeded}}
    spec: {restartPolicy: Never, containers: [{name: main, image: notify}]}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {webEnabled: "true", web: "schema: 1"}}
steps:
  - wait: 59s
  - expect: {releases: {web: {status: pending-install}}, absent: configmap/web}
  - wait: 1s
  - expect: {releases: {web: {revision: 1, status: deployed}}, absent: pod/notify}

  - pods: {image: "migrate:2", ready: false}
  - patch: {object: configmap/addon-operator, data: {web: "schema: 2"}}
  - wait: 5m
  - name: a Job that never ends fails the release at the time-out
    expect:
      releases: {web: {history: [deployed, failed]}}
      modules: {web: {state: Failing, why: has not ended within 5m}}

  - patch: {object: configmap/addon-operator, data: {web: "schema: 3"}}
  - settle: 2m
  - expect: {releases: {web: {revision: 3, status: deployed}}}
