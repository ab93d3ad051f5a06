apiVersion: davit.dev/v1
kind: Scenario
name: readiness waits for a converge that follows the first
compat: addon-operator
files:
  modules/web/hooks/h.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "beforeHelm": 1}'
    exit 0
  global-hooks/k.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "kubernetes": [{"name": "n", "group": "n", "kind": "Namespace", "queue": "q"}]}'
    jq '{op:"add",path:"/global/n",value:(.[-1].snapshots.n|length)}' $BINDING_CONTEXT_PATH >$VALUES_JSON_PATCH_PATH
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {webEnabled: 'true'}
steps:
  - {operator: stop}
  - hook: {path: web/hooks/h.sh, takes: 10s}
  - {operator: start}
  - {wait: 1s}
  - apply:
      apiVersion: v1
      kind: Namespace
      metadata: {name: x}
  - {wait: 14s}
  - expect:
      modules: {web: Running}
      metrics: {davit_ready: 0}
