apiVersion: davit.dev/v1
kind: Scenario
name: the ConfigMap outranks a global hook, and that the files
operator: {modules-dir: modules, global-hooks-dir: global, restart: false}
files:
  modules/values.yaml: "{webEnabled: false, bEnabled: true, k8sAuditEnabled: true}"
  modules/zed/values.yaml: "zedEnabled: true" # It counts, since nothing else has an opinion.
  modules/010-k8s-audit/values.yaml: "k8sAuditEnabled: false" # It does not.
  modules/020-b/: ""
  modules/025-unasked/: ""
  modules/030-web/enabled: |
    #!/bin/sh
    echo true >"$MODULE_ENABLED_RESULT"
  modules/.git/: ""
  global/web.sh: |
    #!/bin/sh
    # Switches web on while a ConfigMap named wanted exists.
    [ "$1" = --config ] && exec echo '
    configVersion: v1
    kubernetes:
      - {name: wanted, group: all, kind: ConfigMap, nameSelector: {matchNames: [wanted]}}'
    jq '.[-1].snapshots.wanted | length
      | {op: "add", path: "/global/wishes", value: .},
        if . > 0 then {op: "add", path: "/webEnabled", value: true} else {op: "remove", path: "/webEnabled"} end' \
      "$BINDING_CONTEXT_PATH" >"$VALUES_JSON_PATCH_PATH"
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {web: "a: 1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: wanted}}
steps:
  - name: modules go by order and name, and one patch may hold flags and values
    expect:
      enabled: [zed, k8s-audit, b, web]
      values: {global: {wishes: 1}}
      modules: {unasked: {state: Disabled, why: nothing sets unaskedEnabled}}
      hookOrder: [global/web.sh, web/enabled]

  - patch: {object: configmap/addon-operator, data: {webEnabled: "false"}}
  - name: a flag alone is a change, and a script cannot switch a module on
    expect:
      modules: {web: {state: Disabled, why: the ConfigMap sets webEnabled to false}}
      hookOrder: []

  - patch: {object: configmap/addon-operator, data: {webEnabled: null}}
  - expect:
      modules: {web: Ready}
      values: {web: {a: 1}}

  - delete: configmap/wanted
  - name: a remove withdraws the hook's opinion
    expect:
      modules: {web: {state: Disabled, why: a values.yaml sets webEnabled to false}}
      values: {global: {wishes: 0}}
