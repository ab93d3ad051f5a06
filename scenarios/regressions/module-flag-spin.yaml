apiVersion: davit.dev/v1
kind: Scenario
name: a flag that beforeAll and afterAll keep flipping slows down
compat: addon-operator
files:
  modules/web/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {v: "{{ .Values.web.v }}"}}
  global-hooks/a.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "beforeAll": 1}'
    echo '[{"op": "add", "path": "/webEnabled", "value": true}]' >$VALUES_JSON_PATCH_PATH
  global-hooks/z.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "afterAll": 1}'
    echo '[{"op": "add", "path": "/webEnabled", "value": false}]' >$VALUES_JSON_PATCH_PATH
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {webEnabled: 'false'}
steps:
  - {wait: 1s}
  - hook: {path: global/a.sh, takes: 1s}
  - patch:
      object: configmap/addon-operator
      data: {webEnabled: null}
  - {wait: 1m}
  - expect:
      hookRuns:
        global/a.sh: {max: 20}
