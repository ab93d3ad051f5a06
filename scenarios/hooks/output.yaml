# The hooks in scripted/ take their configs and bodies from `env`.
apiVersion: davit.dev/v1
kind: Scenario
name: hook acceptance 21 and 22, operations that fail, are invalid or change nothing
operator: {hooks-dir: scripted, restart: false}
env: &obedient
  # The hook's patch file is whatever configmap/orders holds.
  A_CONFIG: '{configVersion: v1, kubernetes: [{kind: cm, nameSelector: {matchNames: [orders]}, allowFailure: true, executeHookOnSynchronization: false}]}'
  A_RUN: jq -r '.[-1].object.data.file' "$BINDING_CONTEXT_PATH" >"$KUBERNETES_PATCH_PATH"
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: orders}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {a: "0"}}
steps:
  - patch:
      object: configmap/orders
      data:
        file: |
          {operation: Create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: default}}}
          ---
          {operation: MergePatch, kind: cm, namespace: default, name: app, mergePatch: {data: {a: "1"}}}
  - expect:
      objects: {object: configmap/app, data: {a: "1"}}
      logs: {message: configmaps "app" already exists}
      metrics: {davit_hook_run_allowed_errors_total: 1}
  - patch:
      object: configmap/orders
      data:
        file: |
          {operation: Create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: fresh, namespace: default}}}
          ---
          {operation: MergePatch, kind: cm, namespace: default, mergePatch: {data: {a: "2"}}}
  - expect: {writes: 0, metrics: {davit_hook_run_allowed_errors_total: 2}}
  - patch:
      object: configmap/orders
      data:
        file: |
          {operation: CreateOrUpdate, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: default}, data: {b: "2"}}}
          ---
          {operation: JQPatch, kind: cm, namespace: default, name: app, jqFilter: .}
  - expect:
      objects: {object: configmap/app, data: {a: null, b: "2"}}
      metrics:
        davit_api_requests_total{verb="update"}: 1
        davit_hook_run_success_total: 1
---
apiVersion: davit.dev/v1
kind: Scenario
name: a hook patches status, creates a CRD and an object of it, and deletes with each policy
operator: {hooks-dir: scripted, restart: false}
env:
  A_CONFIG: '{configVersion: v1, kubernetes: [{kind: cm, nameSelector: {matchNames: [orders]}, executeHookOnSynchronization: false}]}'
  A_RUN: jq -r '.[-1].object.data.file' "$BINDING_CONTEXT_PATH" >"$KUBERNETES_PATCH_PATH"
  B_CONFIG: '{configVersion: v1, onStartup: 1, kubernetes: [{kind: Note}]}'
  B_RUN: |
    jq -e '.[0].binding == "onStartup"' "$BINDING_CONTEXT_PATH" >/dev/null || exit 0
    cat >"$KUBERNETES_PATCH_PATH" <<PATCH
    operation: CreateIfNotExists
    object:
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: notes.acme.io}
      spec:
        group: acme.io
        scope: Cluster
        names: {kind: Note, plural: notes}
        versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
    PATCH
given:
  - site-crd.yaml
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: orders}}
  - {apiVersion: acme.io/v1, kind: Site, metadata: {name: front}, spec: {hosts: [a]}}
  - {apiVersion: acme.io/v1, kind: Site, metadata: {name: back}}
  - {apiVersion: acme.io/v1, kind: Site, metadata: {name: alone}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: of-back, ownerReferences: [{apiVersion: acme.io/v1, kind: Site, name: back}]}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: of-alone, ownerReferences: [{apiVersion: acme.io/v1, kind: Site, name: alone}]}}
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: of-front
      finalizers: [acme.io/hold]
      ownerReferences: [{apiVersion: acme.io/v1, kind: Site, name: front, blockOwnerDeletion: true}]
steps:
  - patch:
      object: configmap/orders
      data:
        file: |
          {"operation": "MergePatch", "kind": "Site", "namespace": "default", "name": "front", "subresource": "status", "mergePatch": {"status": {"ready": true}}}
          {"operation": "JQPatch", "kind": "Site", "namespace": "default", "name": "front", "subresource": "/status", "jqFilter": ".status.hosts = 1"}
          {"operation": "JSONPatch", "kind": "Site", "namespace": "default", "name": "front", "jsonPatch": [{"op": "add", "path": "/spec/hosts/-", "value": "b"}]}
          {"operation": "Create", "object": {"apiVersion": "acme.io/v1", "kind": "Note", "metadata": {"generateName": "note-"}}}
          {"operation": "DeleteInBackground", "kind": "Site", "namespace": "default", "name": "back"}
          {"operation": "DeleteNonCascading", "kind": "Site", "namespace": "default", "name": "alone"}
          {"operation": "Delete", "kind": "Site", "namespace": "default", "name": "front"}
  - wait: 5s
  - expect:
      objects:
        - {object: site/front, spec: {hosts: [a, b]}, status: {ready: true, hosts: 1}, metadata: {finalizers: [foregroundDeletion]}}
        - {object: configmap/of-alone, metadata: {ownerReferences: null}}
      absent: [site/back, site/alone, configmap/of-back]
      hookOrder: [b.sh, b.sh, a.sh]
  - patch: {object: configmap/of-front, metadata: {finalizers: null}}
  - settle: 1s
  - expect:
      absent: [site/front, configmap/of-front]
      hookOrder: [{hook: b.sh, contexts: [{watchEvent: Added, object: {kind: Note}}]}]
      metrics: {davit_hook_run_errors_total: 0}
---
apiVersion: davit.dev/v1
kind: Scenario
name: hook acceptance 23 and 24, a run replaces its metrics, unless they accumulate
operator: {hooks-dir: scripted, restart: false}
env:
  A_CONFIG: '{configVersion: v1, kubernetes: [{kind: cm, nameSelector: {matchNames: [orders]}, executeHookOnSynchronization: false}]}'
  A_RUN: jq -r '.[-1].object.data.file' "$BINDING_CONTEXT_PATH" >"$METRICS_PATH"
given: [{apiVersion: v1, kind: ConfigMap, metadata: {name: orders}}]
steps:
  - patch: {object: configmap/orders, data: {file: '{"name":"m","set":1} {"group":"g","name":"c","add":3}'}}
  - expect: {metrics: {'m{hook="a.sh"}': 1, c: 3}}
  - patch: {object: configmap/orders, data: {file: '{"name":"n","set":2} {"group":"g","name":"c","add":3}'}}
  - expect: {metrics: {'n{hook="a.sh"}': 2, m: null, c: 3}}
  - patch: {object: configmap/orders, data: {file: '{"group":"g","action":"expire"}'}}
  - expect: {metrics: {"n": 2, c: null}}
  - operator: {hooks-dir: scripted, restart: false, hook-accumulate-metrics: true}
  - patch: {object: configmap/orders, data: {file: '{"name":"m","set":1} {"name":"c","add":3}'}}
  - patch: {object: configmap/orders, data: {file: '{"name":"c","add":3}'}}
  - expect: {metrics: {m: 1, c: 6}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: hook acceptance 28, a line of JSON is a record, and a flood or a sloppy config does no harm
operator: {hooks-dir: scripted, restart: false}
env:
  A_CONFIG: '{"configVersion": "v1", onStartup: 1,}'
  A_RUN: |
    echo '{"level":"warn","msg":"hi","n":1}'
    jq . # Its input is empty, and does not block.
    seq 100000 >&2
steps:
  - expect:
      logs:
        - {hook: a.sh, level: warn, message: hi, fields: {hook_n: 1, output: stdout, proxyJsonLog: true}, count: 1}
        - {hook: a.sh, fields: {output: stderr}, count: 100000}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a hook's edit of a config restarts the workload that reads it
operator: {hooks-dir: scripted}
env:
  A_CONFIG: '{configVersion: v1, schedule: [{crontab: "@weekly"}]}'
  A_RUN: |
    echo '{operation: JQPatch, kind: cm, namespace: default, name: app, jqFilter: ".data.week += \"I\""}' >"$KUBERNETES_PATCH_PATH"
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {week: I}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: web, envFrom: [{configMapRef: {name: app}}]}]}
steps:
  - wait: 2w
  - expect:
      objects: {object: configmap/app, data: {week: III}}
      restarts: {deployment/web: 2}
      current: deployment/web
