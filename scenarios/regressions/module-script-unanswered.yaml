apiVersion: davit.dev/v1
kind: Scenario
name: a module is not installed before its enabled script has said true
compat: addon-operator
files:
  modules/a/enabled: |
    #!/bin/sh
    echo false >$MODULE_ENABLED_RESULT
  modules/a/openapi/config-values.yaml: 'properties: {v: {type: integer}}'
  modules/a/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {v: "{{ .Values.a.v }}"}}
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {aEnabled: 'true', a: 'v: x'}
steps:
  - hook: {path: a/enabled, exit: 1}
  - patch:
      object: configmap/addon-operator
      data: {a: 'v: 1'}
  - {wait: 1s}
  - expect:
      releases: {a: null}
