apiVersion: davit.dev/v1
kind: Scenario
name: an invalid section does not mislead the enabled script of another module
compat: addon-operator
files:
  modules/values.yaml: |-
    aEnabled: true
    bEnabled: true
  modules/010-a/enabled: |
    #!/bin/sh
    echo false >$MODULE_ENABLED_RESULT
  modules/010-a/openapi/config-values.yaml: 'properties: {v: {type: integer}}'
  modules/020-b/enabled: |
    #!/bin/sh
    jq '.global.enabledModules|index("a")==null' $VALUES_PATH >$MODULE_ENABLED_RESULT
  modules/020-b/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {v: "{{ .Values.b.v }}"}}
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {}
steps:
  - expect:
      enabled: [b]
      releases:
        b: {revision: 1}
  - patch:
      object: configmap/addon-operator
      data: {a: 'v: oops'}
  - {wait: 10s}
  - expect:
      enabled: [b]
  - {operator: stop}
  - {operator: start}
  - {wait: 10s}
  - expect:
      releases:
        b: {status: deployed}
