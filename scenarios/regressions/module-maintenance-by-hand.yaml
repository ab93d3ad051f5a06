apiVersion: davit.dev/v1
kind: Scenario
name: an upgrade by hand that fails during maintenance is left alone
compat: addon-operator
files:
  modules/web/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {v: "{{ .Values.web.v }}"}}
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {webEnabled: 'true', web: 'v: 1'}
steps:
  - patch:
      object: configmap/addon-operator
      data: {webMaintenance: NoResourceReconciliation}
  - expect:
      releases:
        web: {revision: 2}
  - release:
      name: web
      revision: 3
      status: failed
      labels: {moduleChecksum: x, maintenance.deckhouse.io/no-resource-reconciliation: 'true'}
  - patch:
      object: configmap/addon-operator
      data: {web: 'v: 2'}
  - {wait: 1s}
  - expect:
      releases:
        web: {revision: 3}
