apiVersion: davit.dev/v1
kind: Scenario
name: the purge waits for a Synchronization that enables a module
compat: addon-operator
files:
  modules/web/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {v: "{{ .Values.web.v }}"}}
  global-hooks/a.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "kubernetes": [{"name": "n", "kind": "Namespace", "queue": "q", "waitForSynchronization": false}]}'
    [ -e $HOME/once ] || { touch $HOME/once; exit 1; }
    echo '[{"op": "add", "path": "/webEnabled", "value": true}]' >$VALUES_JSON_PATCH_PATH
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {}
  - release:
      name: web
      labels: {moduleChecksum: x}
      revision: 7
steps:
  - {wait: 10s}
  - expect:
      releases:
        web: {revision: 8}
