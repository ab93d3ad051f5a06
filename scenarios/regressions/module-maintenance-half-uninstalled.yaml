apiVersion: davit.dev/v1
kind: Scenario
name: a release that is half uninstalled does not count as in maintenance
compat: addon-operator
files:
  modules/web/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {v: "{{ .Values.web.v }}"}}
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {webEnabled: 'true', webMaintenance: NoResourceReconciliation}
  - release:
      name: web
      status: uninstalling
      labels: {moduleChecksum: x, maintenance.deckhouse.io/no-resource-reconciliation: 'true'}
steps:
  - expect:
      releases:
        web: {status: deployed}
