apiVersion: davit.dev/v1
kind: Scenario
name: a module that waits for its first run is deleted with its hooks
compat: addon-operator
files:
  modules/010-a/hooks/h.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "beforeHelm": 1}'
    exit 1
  modules/020-web/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {v: "{{ .Values.web.v }}"}}
  modules/020-web/hooks/d.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "beforeDeleteHelm": 1, "afterDeleteHelm": 1}'
    exit 0
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {webEnabled: 'true', aEnabled: 'true'}
  - release:
      name: web
      labels: {moduleChecksum: x}
steps:
  - patch:
      object: configmap/addon-operator
      data: {webEnabled: 'false'}
  - {wait: 1s}
  - expect:
      releases: {web: null}
      hookRuns: {web/hooks/d.sh: 2}
