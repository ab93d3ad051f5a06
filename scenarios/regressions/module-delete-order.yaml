apiVersion: davit.dev/v1
kind: Scenario
name: a module is not deleted before one that may need it for its own deletion
compat: addon-operator
files:
  modules/010-db/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: db}, data: {v: "{{ .Values.db.v }}"}}
  modules/020-app/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {v: "{{ .Values.app.v }}"}}
  modules/020-app/davit.yaml: |-
    apiVersion: davit.dev/v1
    kind: Module
    dependsOn: [db]
  modules/020-app/hooks/d.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "beforeDeleteHelm": 1}'
    exit 0
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {dbEnabled: 'true', appEnabled: 'true'}
steps:
  - hook: {path: app/hooks/d.sh, exit: 1}
  - patch:
      object: configmap/addon-operator
      data: {dbEnabled: 'false', appEnabled: 'false'}
  - {wait: 1s}
  - expect:
      releases:
        app: {revision: 1}
        db: {revision: 1}
