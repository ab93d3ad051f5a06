apiVersion: davit.dev/v1
kind: Scenario
name: the purge waits until a renamed module has taken its objects over
compat: addon-operator
files:
  modules/values.yaml: 'newEnabled: true'
  modules/new/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {v: "{{ .Values.new.v }}"}}
  modules/new/hooks/h.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "beforeHelm": 1}'
    [ -e $HOME/once ] || { touch $HOME/once; exit 1; }
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {}
  - release:
      name: old
      labels: {moduleChecksum: x}
      objects:
        - apiVersion: v1
          kind: ConfigMap
          metadata: {name: app}
          data: {v: '1'}
steps:
  - {wait: 1s}
  - expect:
      objects:
        - {object: configmap/app}
