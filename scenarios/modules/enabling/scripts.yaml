apiVersion: davit.dev/v1
kind: Scenario
name: an enabled script may veto, and sees the newest values
operator: {modules-dir: modules, global-hooks-dir: global, restart: false}
files:
  modules/values.yaml: "{aEnabled: true, bEnabled: false, cEnabled: true}"
  modules/010-a/hooks/run.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, beforeHelm: 1}'
  modules/020-b/: ""
  modules/030-c/enabled: |
    #!/bin/sh
    echo "so far $(jq -c .global.enabledModules "$VALUES_PATH")"
    if [ "$(jq .global.night "$VALUES_PATH")" = true ]; then
      echo "it is night" >"$MODULE_ENABLED_REASON"
      echo false >"$MODULE_ENABLED_RESULT"
    else
      jq -r .c.answer "$VALUES_PATH" >"$MODULE_ENABLED_RESULT"
    fi
  global/night.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{configVersion: v1, schedule: [{crontab: "0 22 * * *"}]}'
    echo '{"op": "add", "path": "/global/night", "value": true}' >"$VALUES_JSON_PATCH_PATH"
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {c: "answer: yes"}}
steps:
  - wait: 4.9s
  - name: any answer but true or false holds the converge
    expect:
      hookOrder: [c/enabled]
      metrics: {davit_ready: 0}
      logs:
        - message: 'so far ["a"]'
        - {fields: {reason: ConvergeFailed}, message: "c/enabled FAILED: it wrote neither true nor false"}
  - wait: 0.1s
  - expect: {hookOrder: [c/enabled]}

  - patch: {object: configmap/addon-operator, data: {c: "answer: true"}}
  - name: an edit is applied before the script runs
    expect:
      enabled: [a, c]
      hookOrder: [c/enabled, a/hooks/run.sh]
      metrics: {davit_ready: 1}

  - patch: {object: configmap/addon-operator, data: {c: "answer: maybe"}}
  - name: a script that fails later leaves the modules as they are
    expect:
      enabled: [a, c]
  - patch: {object: configmap/addon-operator, data: {c: "answer: true"}}

  - wait: 22h
  - name: what a global hook changes counts too
    expect:
      enabled: [a]
      modules: {c: {state: Disabled, why: it is night}}
