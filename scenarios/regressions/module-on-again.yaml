apiVersion: davit.dev/v1
kind: Scenario
name: a module that is switched on again before its deletion is not uninstalled
compat: addon-operator
files:
  modules/010-a/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {v: "{{ .Values.a.v }}"}}
  modules/020-b/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {v: "{{ .Values.b.v }}"}}
  modules/020-b/hooks/d.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "afterDeleteHelm": 1}'
    exit 0
  global-hooks/g.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "beforeAll": 1}'
    exit 0
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {aEnabled: 'true', bEnabled: 'true'}
steps:
  - hook: {path: b/hooks/d.sh, takes: 30s}
  - patch:
      object: configmap/addon-operator
      data: {aEnabled: 'false', bEnabled: 'false'}
  - {wait: 5s}
  - hook: {path: global/g.sh, exit: 1}
  - patch:
      object: configmap/addon-operator
      data: {aEnabled: 'true', bEnabled: 'true'}
  - {wait: 27s}
  - expect:
      releases:
        a: {revision: 1}
