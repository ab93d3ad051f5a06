apiVersion: davit.dev/v1
kind: Scenario
name: values patches are kept in memory, over the ConfigMap
description: The hook writes whatever patch the ConfigMap named patch holds.
operator: {modules-dir: modules, restart: false}
files:
  modules/web/values.yaml: |
    webEnabled: true
    web: {a: 1, l: [0], m: {}}
  modules/web/hooks/patch.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '
    configVersion: v1
    kubernetes:
      - {kind: ConfigMap, nameSelector: {matchNames: [patch]}, executeHookOnSynchronization: false, allowFailure: true}'
    jq -r '.[].object.data.json' "$BINDING_CONTEXT_PATH" >"$VALUES_JSON_PATCH_PATH"
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {web: "db: {}"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: patch}}
steps:
  - patch: {object: configmap/patch, data: {json: '{"op": "replace", "path": "/web/a", "value": 2}'}}
  - patch: {object: configmap/patch, data: {json: '{"op": "add", "path": "/global/a", "value": 2}'}}
  - patch: {object: configmap/patch, data: {json: '[{"op": "add", "path": "/web/a", "value": 2}, {"op": "remove", "path": "/web/q"}]'}}
  - patch: {object: configmap/patch, data: {json: '{"op": "add", "path": "/web/a", "value": 2'}}
  - name: a bad patch fails the hook, and changes nothing
    expect:
      values: {global: {}, web: {a: 1}}
      metrics: {davit_addon_module_hook_allowed_errors_total: 4}
      logs:
        - message: "replace /web/a: replace is not supported: use add"
        - message: "add /global/a: a module's hook may patch only its own values"
        - message: "remove /web/q: there is nothing at that path"
        - message: "line 1: the JSON that starts here does not end"

  - patch: {object: configmap/patch, data: {json: '[{"op": "add", "path": "/web/m/x", "value": 1}, {"op": "add", "path": "/web/l/-", "value": 1}]'}}
  - expect:
      values: {web: {m: {x: 1}, l: [0, 1]}}
  - patch: {object: configmap/patch, data: {json: '[{"op": "add", "path": "/web/m", "value": {}}, {"op": "add", "path": "/web/l/-", "value": 2}]'}}
  - name: an operation displaces those at and below its path, so only the last append stays
    expect:
      values: {web: {m: {}, l: [0, 2]}}

  - patch: {object: configmap/patch, data: {json: '[{"op": "add", "path": "/web/a", "value": 5}, {"op": "add", "path": "/web/db/port", "value": 1}]'}}
  - patch: {object: configmap/addon-operator, data: {web: "a: 7"}}
  - name: a patch outranks an edit, unless that takes its parent away
    expect:
      values: {web: {a: 5, db: null}}
      configValues: {web: {a: 7}}
      logs: {fields: {reason: PatchDropped}, message: /web/db/port, count: 1}

  - patch: {object: configmap/addon-operator, data: {webEnabled: "false"}}
  - patch: {object: configmap/addon-operator, data: {webEnabled: "true"}}
  - name: a module that comes back has its config, and no patches
    expect:
      values: {web: {a: 7, l: [0]}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a config patch is saved to the ConfigMap, and is not taken for an edit
operator: {modules-dir: modules, restart: false}
files:
  modules/web/values.yaml: "webEnabled: true"
  modules/web/templates/app.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {token: "{{ .Values.web.token }}"}}
  modules/web/hooks/token.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{configVersion: v1, beforeHelm: 1}'
    jq 'select(.web.token == null) | {op: "add", path: "/web/token", value: "t"}' \
      "$CONFIG_VALUES_PATH" >"$CONFIG_VALUES_JSON_PATCH_PATH"
steps:
  - wait: 1m
  - name: a ConfigMap that is missing is made, and the same run renders the value
    expect:
      hookOrder: [web/hooks/token.sh, deploy: web]
      objects:
        - {object: configmap/addon-operator, data: {web: "token: t\n"}}
        - {object: configmap/web, data: {token: t}}

  - fault: {verb: update, object: configmap/addon-operator, error: conflict, times: 2}
  - patch: {object: configmap/addon-operator, data: {global: "a: 1 # kept", web: "size: 2 # lost"}}
  - wait: 1m
  - name: a conflict is tried again without the hook, and other keys stay as they are
    expect:
      hookOrder: [web/hooks/token.sh]
      objects: {object: configmap/addon-operator, data: {global: "a: 1 # kept", web: "size: 2\ntoken: t\n"}}

  - fault: {verb: get, object: configmap/addon-operator, error: unavailable}
  - patch: {object: configmap/addon-operator, data: {web: "size: 3"}}
  - name: any other error fails the hook
    expect:
      modules: {web: {state: Failing, why: CONFIG_VALUES_JSON_PATCH_PATH}}
      configValues: {web: {token: null}}
  - wait: 5s
  - expect:
      objects: {object: configmap/addon-operator, data: {web: "size: 3\ntoken: t\n"}}
      releases: {web: {revision: 1}}
