apiVersion: davit.dev/v1
kind: Scenario
name: hooks of a module with no chart run by order, each with its own snapshots
operator: {modules-dir: modules, global-hooks-dir: global, restart: false}
files:
  modules/web/values.yaml: "webEnabled: true"
  modules/web/hooks/a-late.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{configVersion: v1, beforeHelm: 20}'
    echo "late $(jq -c . "$BINDING_CONTEXT_PATH")"
  modules/web/hooks/b-early.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '
    configVersion: v1
    beforeHelm: 10
    kubernetes:
      - {name: sites, kind: ConfigMap, labelSelector: {matchLabels: {site: "true"}}, jqFilter: .metadata.name, executeHookOnSynchronization: false}'
  modules/web/hooks/c-old.py: |
    #!/bin/false
  modules/web/hooks/venv/bin/python3: |
    #!/bin/sh
    # Stands in for the module's own Python, which gets the hook's path first.
    [ "$2" = --config ] && exec echo '{"afterHelm": 1}'
    echo "${1##*/} in ${PYTHONHOME##*/} $(jq -c . "$BINDING_CONTEXT_PATH")"
  modules/later/values.yaml: "laterEnabled: true"
  modules/later/hooks/misplaced.sh: |
    #!/bin/sh
    echo '{configVersion: v1, beforeAll: 1}'
  global/hooks/show.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{configVersion: v1, beforeAll: 1}'
    echo "global $(cat "$VALUES_PATH")"
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: shop, labels: {site: "true"}}}
steps:
  - expect:
      hookOrder:
        - global/hooks/show.sh
        - {hook: web/hooks/b-early.sh, contexts: [{binding: beforeHelm, snapshots: {sites: [{filterResult: shop}]}}]}
        - web/hooks/a-late.sh
        - web/hooks/c-old.py
      logs:
        - message: 'global {"global":{}}'
        - message: 'late [{"binding":"beforeHelm","snapshots":{}}]'
        - message: 'c-old.py in venv [{"binding":"afterHelm"}]'
      releases: {web: null}
  - name: a fault in a config fails only that hook's module
    expect:
      modules:
        web: Ready
        later: {state: Failing, why: "later/hooks/misplaced.sh: line 1: beforeAll: is only for a global hook"}
  - patch: {object: configmap/addon-operator, data: {laterEnabled: "false"}}
