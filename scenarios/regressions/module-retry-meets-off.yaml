apiVersion: davit.dev/v1
kind: Scenario
name: a retry that meets the edit which switches its module off deploys nothing
compat: addon-operator
files:
  modules/web/values.yaml: 'web: {v: default}'
  modules/web/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {v: "{{ .Values.web.v }}"}}
  modules/web/hooks/h.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "beforeHelm": 1}'
    exit 0
  global-hooks/a.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "beforeAll": 1}'
    exit 0
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {webEnabled: 'true', web: 'v: mine'}
steps:
  - hook: {path: web/hooks/h.sh, exit: 1}
  - patch:
      object: configmap/addon-operator
      data: {web: 'v: 2'}
  - hook: {path: web/hooks/h.sh, exit: 0, takes: 3s}
  - hook: {path: global/a.sh, takes: 3s}
  - {wait: 7s}
  - patch:
      object: configmap/addon-operator
      data: {web: null, webEnabled: 'false'}
  - {wait: 2s}
  - expect:
      objects:
        - object: configmap/web
          data: {v: mine}
