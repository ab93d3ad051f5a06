apiVersion: davit.dev/v1
kind: Scenario
name: maintenance takes one last upgrade, and then leaves the release alone while its hooks go on
operator: {modules-dir: modules, modules-drift: repair, helm-history-max: 2, restart: false}
files:
  modules/web/templates/app.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {level: "{{ .Values.web.level }}"}}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}
  modules/web/hooks/after.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{"configVersion": "v1", "afterHelm": 1}'
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {webEnabled: "true", web: "level: info"}}
steps:
  - patch: {object: configmap/addon-operator, data: {webMaintenance: NoResourceReconciliation}}
  - expect:
      releases: {web: {revision: 2, labels: {maintenance.deckhouse.io/no-resource-reconciliation: "true"}}}
      objects: {object: configmap/web, metadata: {labels: {maintenance.deckhouse.io/no-resource-reconciliation: ""}}}

  - patch: {object: configmap/web, data: {level: by-hand}}
  - delete: configmap/extra
  - patch: {object: configmap/addon-operator, data: {web: "level: debug"}}
  - operator: crash
  - operator: start
  - wait: 1h
  - expect:
      hookOrder: [web/hooks/after.sh, web/hooks/after.sh]
      releases: {web: {revision: 2}}
      objects: {object: configmap/web, data: {level: by-hand}}
      absent: configmap/extra

  - patch: {object: configmap/addon-operator, data: {webMaintenance: null}}
  - expect:
      releases: {web: {revision: 3, history: [superseded, deployed], labels: {maintenance.deckhouse.io/no-resource-reconciliation: "false"}}}
      objects:
        - {object: configmap/web, metadata: {labels: {maintenance.deckhouse.io/no-resource-reconciliation: null}}, data: {level: debug}}
        - {object: configmap/extra}
