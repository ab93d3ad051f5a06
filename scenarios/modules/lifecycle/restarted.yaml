apiVersion: davit.dev/v1
kind: Scenario
name: a converge that starts over forgets no delete, CRD or onStartup
operator: {modules-dir: modules, global-hooks-dir: global, restart: false}
files:
  global/before.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, beforeAll: 1}'
  modules/old-a/templates/app.yaml: &chart |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}"}}
  modules/old-b/templates/app.yaml: *chart
  modules/old-b/hooks/drain.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, beforeDeleteHelm: 1}'
  modules/fresh/templates/app.yaml: *chart
  modules/fresh/hooks/start.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, onStartup: 1}'
  modules/fresh/crds/widget.yaml: |
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.example.com}
    spec:
      group: example.com
      scope: Cluster
      names: {kind: Widget, plural: widgets}
      versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {oldBEnabled: "true", oldAEnabled: "true"}}
steps:
  - name: modules of one order go by name
    expect: {hookOrder: [global/before.sh, deploy: old-a, deploy: old-b]}

  - hook: {path: old-b/hooks/drain.sh, takes: 10s}
  - patch: {object: configmap/addon-operator, data: {oldAEnabled: "false", oldBEnabled: "false", freshEnabled: "true"}}
  - wait: 5s
  - expect:
      hookOrder: [global/before.sh, crd: widgets.example.com, old-b/hooks/drain.sh]
      modules: {old-b: Deleting}

  - patch: {object: configmap/addon-operator, data: {global: "zone: b"}}
  - settle: 1m
  - expect:
      hookOrder: [uninstall: old-b, global/before.sh, uninstall: old-a, fresh/hooks/start.sh, deploy: fresh]
      enabled: [fresh]
      releases: {old-a: null, old-b: null, fresh: {revision: 1, values: {global: {zone: b}}}}
