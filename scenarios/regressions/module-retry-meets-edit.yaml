apiVersion: davit.dev/v1
kind: Scenario
name: a retry deploys no values that its beforeHelm hooks have not seen
compat: addon-operator
files:
  modules/web/templates/c.yaml: '{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {v: "{{ .Values.web.v }}/{{ .Values.web.d }}"}}'
  modules/web/hooks/h.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "beforeHelm": 1}'
    jq '{op:"add",path:"/web/d",value:.web.v}' $VALUES_PATH >$VALUES_JSON_PATCH_PATH
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {webEnabled: 'true', web: 'v: 1'}
steps:
  - hook: {path: web/hooks/h.sh, exit: 1}
  - patch:
      object: configmap/addon-operator
      data: {web: 'v: 2'}
  - hook: {path: web/hooks/h.sh, exit: 0, takes: 10s}
  - {wait: 7s}
  - patch:
      object: configmap/addon-operator
      data: {web: 'v: 3'}
  - {wait: 9s}
  - expect:
      releases:
        web: {revision: 1}
