apiVersion: davit.dev/v1
kind: Scenario
name: a module starts, is edited, converges again and is deleted, each in its order
compat: addon-operator
files:
  global-hooks/hooks/start.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, onStartup: 1}'
  global-hooks/hooks/sync.sh: &watches |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, kubernetes: [{name: nodes, kind: Node}]}'
  global-hooks/hooks/before.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, beforeAll: 1}'
  global-hooks/hooks/after.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, afterAll: 1}'
  global-hooks/hooks/hourly.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{configVersion: v1, schedule: [{crontab: "0 * * * *"}]}'
    echo '{"op": "add", "path": "/global/x", "value": "set"}' >"$VALUES_JSON_PATCH_PATH"
  modules/010-web/enabled: |
    #!/bin/sh
    echo true >"$MODULE_ENABLED_RESULT"
  modules/010-web/crds/widget.yaml: |
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Widget, plural: widgets}
      versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
  modules/010-web/templates/widget.yaml: |
    {apiVersion: example.com/v1, kind: Widget, metadata: {name: web}, spec: {x: "{{ .Values.global.x }}"}}
  modules/010-web/hooks/start.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, onStartup: 1}'
  modules/010-web/hooks/sync.sh: *watches
  modules/010-web/hooks/before.sh: &beforeHelm |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, beforeHelm: 1}'
  modules/010-web/hooks/after.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, afterHelm: 1}'
  modules/010-web/hooks/before-delete.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, beforeDeleteHelm: 1}'
  modules/010-web/hooks/after-delete.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, afterDeleteHelm: 1}'
  modules/020-dns/hooks/before.sh: *beforeHelm
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {webEnabled: "true", dnsEnabled: "true"}}
steps:
  - name: the start
    expect:
      hookOrder:
        - global/hooks/start.sh
        - {hook: global/hooks/sync.sh, contexts: [{type: Synchronization}]}
        - global/hooks/before.sh
        - web/enabled
        - crd: widgets.example.com
        - web/hooks/start.sh
        - {hook: web/hooks/sync.sh, contexts: [{type: Synchronization}]}
        - web/hooks/before.sh
        - deploy: web
        - web/hooks/after.sh
        - dns/hooks/before.sh
        - global/hooks/after.sh
      enabled: [web, dns]
      releases: {web: {revision: 1, status: deployed}, dns: null}

  - patch: {object: configmap/addon-operator, data: {web: "unused: 1"}}
  - name: a value that the chart does not use runs that module alone, and makes no revision
    expect:
      hookOrder: [web/enabled, web/hooks/before.sh, web/hooks/after.sh]
      values: {web: {unused: 1}}
      releases: {web: {revision: 1}}

  - wait: 1h
  - name: a schedule that changes the global values runs every module once, with no onStartup
    expect:
      hookOrder:
        - global/hooks/hourly.sh
        - global/hooks/before.sh
        - web/enabled
        - web/hooks/before.sh
        - deploy: web
        - web/hooks/after.sh
        - dns/hooks/before.sh
        - global/hooks/after.sh
      objects: {object: widget/web, spec: {x: set}}
      releases: {web: {history: [superseded, deployed]}}

  - patch: {object: configmap/addon-operator, data: {webEnabled: "false"}}
  - name: switching it off takes the release and leaves the CRD
    expect:
      hookOrder:
        - global/hooks/before.sh
        - web/hooks/before-delete.sh
        - uninstall: web
        - web/hooks/after-delete.sh
        - dns/hooks/before.sh
        - global/hooks/after.sh
      modules: {web: Disabled, dns: Ready}
      releases: {web: null}
      absent: widget/web
      objects: {object: crd/widgets.example.com, metadata: {labels: {heritage: addon-operator}}}

  - apply: {apiVersion: v1, kind: Node, metadata: {name: one}}
  - name: its watches have ended
    expect: {hookOrder: [global/hooks/sync.sh]}
