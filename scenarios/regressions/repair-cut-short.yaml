apiVersion: davit.dev/v1
kind: Scenario
name: a repair that is cut short leaves no object of the pending revision
operator: {modules-dir: modules, restart: false}
files:
  modules/web/templates/extra.yaml: |
    {{ if .Values.web.extra }}
    {apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}
    {{ end }}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {webEnabled: "true"}}
steps:
  - fault: {verb: create, object: configmap/extra, error: crash-after}
  - patch: {object: configmap/addon-operator, data: {web: "extra: true"}}
  - patch: {object: configmap/addon-operator, data: {web: null}}
  - fault: {verb: delete, object: configmap/extra, error: crash-before}
  - operator: start
  - operator: start
  - expect: {absent: configmap/extra, releases: {web: {status: deployed}}}
