apiVersion: davit.dev/v1
kind: Scenario
name: global hooks converge with no module and no ConfigMap
operator: {modules-dir: modules, global-hooks-dir: global, restart: false}
files:
  modules/: ""
  global/cluster-id.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{configVersion: v1, onStartup: 1}'
    jq 'select(.global.id == null) | {op: "add", path: "/global/id", value: "on"}' \
      "$CONFIG_VALUES_PATH" >"$CONFIG_VALUES_JSON_PATCH_PATH"
  global/done.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, afterAll: 1}'
steps:
  - wait: 1m
  - expect:
      hookOrder: [global/cluster-id.sh, global/done.sh]
      objects: {object: configmap/addon-operator, data: {global: "id: \"on\"\n"}}
      metrics: {davit_ready: 1}

  - operator: crash
  - operator: start
  - name: what was saved outlasts the process
    expect:
      values: {global: {id: "on"}}
      writes: 0
