apiVersion: davit.dev/v1
kind: Scenario
name: no module gets new global values before beforeAll has succeeded
compat: addon-operator
files:
  modules/web/templates/c.yaml: '{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {v: "{{ .Values.global.domain }}/{{ .Values.global.cert
    }}/{{ .Values.web.v }}"}}'
  global-hooks/a.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "beforeAll": 1}'
    jq '{op:"add",path:"/global/cert",value:("cert-for-"+.global.domain)}' $VALUES_PATH >$VALUES_JSON_PATCH_PATH
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {global: 'domain: old', web: 'v: 1', webEnabled: 'true'}
steps:
  - {wait: 1s}
  - hook: {path: global/a.sh, exit: 1}
  - patch:
      object: configmap/addon-operator
      data: {global: 'domain: new', web: 'v: 2'}
  - {wait: 1s}
  - expect:
      objects:
        - object: configmap/web
          data: {v: old/cert-for-old/1}
