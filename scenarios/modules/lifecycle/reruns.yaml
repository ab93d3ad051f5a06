apiVersion: davit.dev/v1
kind: Scenario
name: afterHelm and afterAll run things again only while the values change
operator: {modules-dir: modules, global-hooks-dir: global, restart: false}
files:
  global/before.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, beforeAll: 1}'
  global/add.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{configVersion: v1, afterAll: 1}'
    echo '{"op": "add", "path": "/global/t", "value": 1}' >"$VALUES_JSON_PATCH_PATH"
  global/remove.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{configVersion: v1, afterAll: 2}'
    echo '{"op": "remove", "path": "/global/t"}' >"$VALUES_JSON_PATCH_PATH"
  modules/web/templates/app.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {count: "{{ .Values.web.n }}"}}
  modules/web/hooks/start.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, onStartup: 1}'
  modules/web/hooks/before.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, beforeHelm: 1}'
  modules/web/hooks/after.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{configVersion: v1, afterHelm: 1}'
    echo '{"op": "add", "path": "/web/n", "value": 1}' >"$VALUES_JSON_PATCH_PATH"
  # While its ConfigMap section asks for it, this one writes another value each time.
  modules/restless/hooks/after.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{configVersion: v1, afterHelm: 1}'
    grep -q spin "$CONFIG_VALUES_PATH" || exit 0
    echo >>runs
    echo "{\"op\": \"add\", \"path\": \"/restless/n\", \"value\": $(wc -l <runs)}" >"$VALUES_JSON_PATCH_PATH"
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {webEnabled: "true", restlessEnabled: "true"}}
steps:
  - wait: 1h
  - expect:
      hookRuns: {web/hooks/start.sh: 1, web/hooks/before.sh: 2, global/before.sh: 1, global/remove.sh: 1}
      values: {global: {t: null}, web: {"n": 1}}
      releases: {web: {revision: 2, status: deployed}}
      objects: {object: configmap/web, data: {count: "1"}}

  - patch: {object: configmap/addon-operator, data: {restless: "spin: true"}}
  - wait: 2m
  - name: values that never settle are tried ever less often
    expect:
      hookRuns: {restless/hooks/after.sh: {min: 5, max: 20}}
      logs: {fields: {reason: ValuesUnsettled}, message: restless}

  - patch: {object: configmap/addon-operator, data: {restless: null}}
  - settle: 1m
  - expect: {modules: {restless: Ready}, hookRuns: {web/hooks/before.sh: 2}}
