apiVersion: davit.dev/v1
kind: Scenario
name: a delete hook gets its snapshots though its module never started
compat: addon-operator
files:
  modules/web/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {v: "{{ .Values.web.v }}"}}
  modules/web/hooks/s.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "onStartup": 1}'
    exit 1
  modules/web/hooks/d.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "beforeDeleteHelm": 1, "kubernetes": [{"name": "n", "kind": "Namespace", "executeHookOnSynchronization": false}]}'
    jq -r '.[0].snapshots.n[].object.metadata.name | select(. == "default") | "saw " + .' "$BINDING_CONTEXT_PATH"
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {webEnabled: 'true'}
  - release:
      name: web
      labels: {moduleChecksum: x}
steps:
  - patch:
      object: configmap/addon-operator
      data: {webEnabled: 'false'}
  - {wait: 1s}
  - expect:
      logs:
        - {hook: web/hooks/d.sh, message: saw default, count: 1}
