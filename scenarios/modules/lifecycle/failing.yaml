apiVersion: davit.dev/v1
kind: Scenario
name: a failing module holds back only the first run of later ones
operator: {modules-dir: modules, global-hooks-dir: global, restart: false}
files:
  global/after.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, afterAll: 1}'
  modules/010-dns/templates/app.yaml: &chart |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}"}, data: {v: "{{ (index .Values .Release.Name).v }}"}}
  modules/020-db/templates/app.yaml: *chart
  modules/020-db/hooks/check.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{configVersion: v1, beforeHelm: 1}'
    ! grep -q broken "$VALUES_PATH" || { echo no disk >&2; exit 1; }
  modules/030-web/templates/app.yaml: *chart
  modules/values.yaml: "{dnsEnabled: true, dbEnabled: true, webEnabled: true}"
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {db: "broken: true"}}
steps:
  - name: the converge and readiness go on without it
    expect:
      modules:
        dns: Ready
        db: {state: Failing, why: no disk}
        web: {state: Waiting, why: "waits for db, which is failing"}
      releases: {dns: {revision: 1}, db: null, web: null}
      hookRuns: {global/after.sh: 1, db/hooks/check.sh: 1}
      metrics: {davit_ready: 1}

  - wait: 4s
  - patch: {object: configmap/addon-operator, data: {dns: "v: 2"}}
  - name: an edit to another module does not wait for the retry
    expect:
      objects: {object: configmap/dns, data: {v: "2"}}
      hookRuns: {db/hooks/check.sh: 1}
  - wait: 1s
  - expect: {hookOrder: [db/hooks/check.sh]}

  - patch: {object: configmap/addon-operator, data: {db: null}}
  - settle: 1m
  - name: once it is mended, those behind it follow, and then afterAll
    expect:
      hookOrder: [db/hooks/check.sh, deploy: db, deploy: web, global/after.sh]
      modules: {db: Ready, web: Ready}

  - patch: {object: configmap/addon-operator, data: {db: "broken: true"}}
  - patch: {object: configmap/addon-operator, data: {web: "v: 3"}}
  - name: a module that has run once waits no more
    expect:
      modules: {db: Failing, web: Ready}
      objects: {object: configmap/web, data: {v: "3"}}
  - patch: {object: configmap/addon-operator, data: {db: null}}
