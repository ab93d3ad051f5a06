apiVersion: davit.dev/v1
kind: Scenario
name: a module that is being switched off is not upgraded to its defaults
compat: addon-operator
files:
  modules/web/values.yaml: 'web: {v: default}'
  modules/web/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {v: "{{ .Values.web.v }}"}}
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
  - {wait: 1s}
  - hook: {path: global/a.sh, exit: 1}
  - patch:
      object: configmap/addon-operator
      data: {web: null, webEnabled: 'false'}
  - {wait: 1s}
  - expect:
      releases:
        web: {revision: 1}
