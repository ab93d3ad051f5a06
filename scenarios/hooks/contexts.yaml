# The hooks in scripted/ take their configs and bodies from `env`.
apiVersion: davit.dev/v1
kind: Scenario
name: hook acceptance 09 and 12, the order of a snapshot and the results of filters
operator: {hooks-dir: scripted, restart: false}
env:
  A_CONFIG: |
    configVersion: v1
    kubernetes:
      - {name: whole, kind: cm, labelSelector: {matchLabels: {mine: "1"}}, jqFilter: '.metadata | .namespace + "/" + .name'}
      - {name: lean, kind: cm, labelSelector: {matchLabels: {mine: "1"}}, jqFilter: '.metadata | .namespace + "/" + .name', keepFullObjectsInMemory: false}
  B_CONFIG: |
    configVersion: v1
    kubernetes:
      - {name: empty, group: g, kind: cm, nameSelector: {matchNames: ["y"]}, keepFullObjectsInMemory: false, jqFilter: empty}
      - {name: many, group: g, kind: cm, nameSelector: {matchNames: ["y"]}, keepFullObjectsInMemory: false, jqFilter: "1,2"}
      - {name: one, group: g, kind: cm, nameSelector: {matchNames: ["y"]}, keepFullObjectsInMemory: false, jqFilter: "[1]"}
      - {name: plain, group: g, kind: cm, nameSelector: {matchNames: ["y"]}, keepFullObjectsInMemory: false}
  B_RUN: cat "$BINDING_CONTEXT_PATH"
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: a, name: "y", labels: {mine: "1"}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: a-b, name: x, labels: {mine: "1"}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: a, name: x, labels: {mine: "1"}}}
steps:
  - expect:
      hookOrder:
        - {hook: a.sh, contexts: [{objects: [{filterResult: a/x}, {filterResult: a/y}, {filterResult: a-b/x}]}]}
        - {hook: a.sh, contexts: [{objects: [{filterResult: a-b/x, object: null}, {filterResult: a/x}, {filterResult: a/y}]}]}
        - b.sh
      logs:
        message: '{"empty":[{"filterResult":null}],"many":[{"filterResult":[1,2]}],"one":[{"filterResult":[1]}],"plain":[{}]}'
---
apiVersion: davit.dev/v1
kind: Scenario
name: hook acceptance 10 and 11, only a change of the filter's result is an event
operator: {hooks-dir: scripted, restart: false}
env:
  A_CONFIG: |
    configVersion: v1
    kubernetes: [{name: c, kind: cm, namespace: {nameSelector: {matchNames: [default]}}, jqFilter: .data.k}]
    schedule: [{crontab: "@hourly", includeSnapshotsFrom: [c]}]
  B_CONFIG: '{configVersion: v1, kubernetes: [{name: c, kind: cm, namespace: {nameSelector: {matchNames: [default]}}, jqFilter: .data.k, keepFullObjectsInMemory: false}]}'
  B_RUN: cat "$BINDING_CONTEXT_PATH"
given: [{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {k: "1"}}]
steps:
  - expect: {hookOrder: [a.sh, b.sh]}
  - patch: {object: configmap/app, metadata: {labels: {tier: web}}}
  - expect: {hookOrder: []}
  - wait: 1h
  - expect:
      contexts: {a.sh: [{snapshots: {c: [{object: {metadata: {labels: {tier: web}}}}]}}]}
  - patch: {object: configmap/app, data: {k: "2"}}
  - expect:
      logs: {hook: b.sh, message: '[{"binding":"c","filterResult":"2","type":"Event","watchEvent":"Modified"}]'}
---
apiVersion: davit.dev/v1
kind: Scenario
name: objects enter and leave selectors, and with the option so do those of a namespace
operator: {hooks-dir: scripted, restart: false}
env:
  A_CONFIG: |
    configVersion: v1
    kubernetes:
      - name: secrets
        kind: Secret
        labelSelector: {matchLabels: {sync: "on"}}
        fieldSelector: {matchExpressions: [{field: type, operator: Equals, value: acme.io/token}]}
        executeHookOnSynchronization: false
      - name: configs
        kind: ConfigMap
        namespace: {labelSelector: {matchLabels: {managed: "on"}}}
        executeHookOnSynchronization: false
given:
  - {apiVersion: v1, kind: Secret, metadata: {name: token}, type: acme.io/token}
  - {apiVersion: v1, kind: Secret, metadata: {name: other}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: app}}
x-gain: &gain {object: namespace/shop, metadata: {labels: {managed: "on"}}}
x-lose: &lose {object: namespace/shop, metadata: {labels: {managed: null}}}
steps:
  - patch: {object: secret/*, metadata: {labels: {sync: "on"}}}
  - patch: {object: secret/*, metadata: {labels: {sync: "off"}}}
  - expect:
      hookOrder:
        - {hook: a.sh, contexts: [{watchEvent: Added, object: {metadata: {name: token}}}]}
        - {hook: a.sh, contexts: [{watchEvent: Deleted, object: {metadata: {name: token}}}]}
  - patch: *gain
  - patch: {object: shop/configmap/app, data: {k: v}}
  - patch: *lose
  - expect:
      hookOrder: [{hook: a.sh, contexts: [{watchEvent: Modified, oldObject: null}]}]
  - operator: {hooks-dir: scripted, restart: false, hook-namespace-events: true}
  - patch: *gain
  - patch: *lose
  - expect:
      hookOrder:
        - {hook: a.sh, contexts: [{watchEvent: Added, object: {metadata: {name: app}}}]}
        - {hook: a.sh, contexts: [{watchEvent: Deleted, object: {metadata: {name: app}}}]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: with the previous object a hook cleans up after a list that shrinks, through a stub for aws
operator: {hooks-dir: dns, hook-previous-object: true}
stubs: stubs
env: {ZONE: Z42}
given: [site-crd.yaml]
steps:
  - apply: {apiVersion: acme.io/v1, kind: Site, metadata: {name: shop}, spec: {hosts: [a.example, b.example]}}
  - patch: {object: site/shop, spec: {hosts: [a.example]}}
  - expect:
      contexts:
        records.sh: [{oldObject: {spec: {hosts: [a.example, b.example]}}, object: {spec: {hosts: [a.example]}}}]
      logs:
        - {message: --zone Z42 UPSERT, count: 2}
        - {message: --zone Z42 DELETE, count: 1}
        - {message: aws route53 change-record --zone Z42 DELETE b.example}
---
apiVersion: davit.dev/v1
kind: Scenario
name: hook acceptance 29, the shell library calls one handler for each context
operator: {hooks-dir: library, restart: false}
steps:
  - hook: {path: dispatch.sh, takes: 1s}
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: first}}
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: app}}
  - delete: configmap/app
  - settle: 1m
  - expect:
      logs:
        - {hook: dispatch.sh, count: 3}
        - {message: "0: specific, Added app"}
        - {message: "1: main, Deleted app"}
