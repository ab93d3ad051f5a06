apiVersion: davit.dev/v1
kind: Scenario
name: a module with no chart that never ran gets its afterDeleteHelm
compat: addon-operator
files:
  modules/010-a/hooks/h.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "beforeHelm": 1}'
    exit 1
  modules/020-web/hooks/d.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "afterDeleteHelm": 1}'
    exit 0
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {webEnabled: 'true', aEnabled: 'true'}
steps:
  - patch:
      object: configmap/addon-operator
      data: {webEnabled: 'false'}
  - {wait: 1s}
  - expect:
      hookRuns: {web/hooks/d.sh: 1}
