apiVersion: davit.dev/v1
kind: Scenario
name: switching off a module that fails slowly holds nothing else up
compat: addon-operator
files:
  modules/010-a/hooks/h.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "beforeHelm": 1}'
    exit 0
  modules/020-b/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {v: "{{ .Values.b.v }}"}}
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {aEnabled: 'true', bEnabled: 'true', b: 'v: 1'}
steps:
  - {wait: 1s}
  - hook: {path: a/hooks/h.sh, exit: 1}
  - patch:
      object: configmap/addon-operator
      data: {a: 'v: 2'}
  - hook: {path: a/hooks/h.sh, exit: 1, takes: 20m}
  - {wait: 10s}
  - patch:
      object: configmap/addon-operator
      data: {b: 'v: 2'}
  - {wait: 1s}
  - expect:
      releases:
        b: {revision: 2}
  - patch:
      object: configmap/addon-operator
      data: {aEnabled: 'false'}
  - {wait: 1s}
  - patch:
      object: configmap/addon-operator
      data: {b: 'v: 3'}
  - {wait: 5m}
  - expect:
      releases:
        b: {revision: 3}
