apiVersion: davit.dev/v1
kind: Scenario
name: modules share a queue, and keep their tasks apart in it
operator: {modules-dir: modules, restart: false}
files:
  modules/values.yaml: "{aEnabled: true, bEnabled: true, slowEnabled: true}"
  modules/a/hooks/watch.sh: &watch |
    #!/bin/sh
    [ "$1" != --config ] || echo '
    configVersion: v1
    kubernetes:
      - {kind: ConfigMap, nameSelector: {matchNames: [app]}, queue: shared, executeHookOnSynchronization: false}'
  modules/b/hooks/watch.sh: *watch
  modules/slow/hooks/hourly.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, schedule: [{crontab: "@hourly", queue: shared}]}'
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}}
steps:
  - hook: {path: slow/hooks/hourly.sh, takes: 1m} # It keeps the queue busy.
  - wait: 1h
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: app}}
  - wait: 1m
  - name: hooks of the same name are not combined
    expect:
      hookOrder:
        - slow/hooks/hourly.sh
        - {hook: a/hooks/watch.sh, contexts: [{watchEvent: Added}]}
        - {hook: b/hooks/watch.sh, contexts: [{watchEvent: Added}]}

  - wait: 59m
  - delete: configmap/app
  - patch: {object: configmap/addon-operator, data: {aEnabled: "false"}}
  - wait: 1m
  - name: a module that is switched off takes only its own tasks along
    expect:
      hookOrder:
        - slow/hooks/hourly.sh
        - {hook: b/hooks/watch.sh, contexts: [{watchEvent: Deleted}]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a module waits for a Synchronization unless told otherwise, and runs again when an event changes its values
operator: {modules-dir: modules, restart: false}
files:
  modules/web/values.yaml: "webEnabled: true"
  modules/web/templates/app.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {sites: "{{ .Values.web.sites }}"}}
  modules/web/hooks/count.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '
    configVersion: v1
    kubernetes:
      - {name: sites, group: all, kind: ConfigMap, labelSelector: {matchLabels: {site: "true"}}, queue: count}'
    jq '{op: "add", path: "/web/sites", value: (.[-1].snapshots.sites | length)}' "$BINDING_CONTEXT_PATH" >"$VALUES_JSON_PATCH_PATH"
  modules/web/hooks/report.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, kubernetes: [{kind: LimitRange, queue: report, waitForSynchronization: false}]}'
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {webEnabled: "false"}}
steps:
  - hook: {path: web/hooks/count.sh, takes: 10s}
  - hook: {path: web/hooks/report.sh, takes: 1h}
  - patch: {object: configmap/addon-operator, data: {webEnabled: null}}
  - wait: 9s
  - expect: {releases: {web: null}}
  - wait: 1s
  - expect:
      objects: {object: configmap/web, data: {sites: "0"}}

  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: shop, labels: {site: "true"}}}
  - wait: 10s
  - expect:
      objects: {object: configmap/web, data: {sites: "1"}}

  - patch: {object: configmap/shop, data: {open: "true"}}
  - wait: 10s
  - name: an event that leaves the values as they are runs nothing else
    expect:
      hookRuns: {web/hooks/count.sh: 3}
      metrics: {davit_addon_module_run_seconds_count: 2}
