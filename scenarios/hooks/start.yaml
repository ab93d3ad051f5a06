# The hooks in scripted/ take their configs and bodies from `env`.
apiVersion: davit.dev/v1
kind: Scenario
name: hook acceptance 01 and 02, which files are hooks and where they run
operator: {hooks-dir: tree}
steps:
  - expect:
      hookOrder: [a.sh, a/z.sh, b.sh]
      logs:
        - {hook: a/z.sh, message: runs in a with 0 arguments and one response file}
        - {level: warn, fields: {file: c.sh}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: hook acceptance 04 and 05, the order at start and a schedule in both config versions
start: 2030-01-01T10:00:01Z
operator: {hooks-dir: scripted, restart: false}
env:
  A_CONFIG: '{configVersion: v1, onStartup: 20, schedule: [{crontab: "*/15 * * * * *"}]}'
  B_CONFIG: '{onStartup: 5, schedule: [{crontab: "*/15 * * * * *"}]}'
  C_CONFIG: '{configVersion: v1, onStartup: 5}'
  A_RUN: &print cat "$BINDING_CONTEXT_PATH"
  B_RUN: *print
steps:
  - expect:
      hookOrder: [b.sh, {hook: c.sh, contexts: [{binding: onStartup, type: null}]}, a.sh]
      logs: {message: '[{"binding":"onStartup"}]', count: 2}
  - wait: 13999ms
  - expect: {hookOrder: []}
  - wait: 1ms
  - expect:
      hookOrder: [a.sh, b.sh]
      logs:
        - {hook: a.sh, message: '[{"binding":"schedule","type":"Schedule"}]', count: 1}
        - {hook: b.sh, message: '[{"binding":"schedule"}]', count: 1}
---
apiVersion: davit.dev/v1
kind: Scenario
name: hook acceptance 06, a schedule for each 13th and each Friday, in the zone of TZ
start: 2030-01-01T12:00:00Z # a Tuesday
operator: {hooks-dir: scripted, restart: false}
env:
  TZ: Asia/Tokyo
  A_CONFIG: '{configVersion: v1, schedule: [{crontab: "0 0 13 * 5"}]}'
steps:
  - wait: 2d2h59m
  - expect: {hookOrder: []}
  - wait: 1m # Friday the 4th begins in Tokyo.
  - expect: {hookOrder: [a.sh]}
  - wait: 8d
  - expect: {hookOrder: [a.sh]}
  - wait: 1d # Sunday the 13th
  - expect: {hookOrder: [a.sh]}
  - wait: 18d
  - expect: {hookRuns: {a.sh: 5}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: hook acceptance 07, 08, 14 and 15, the Synchronization runs
operator: {hooks-dir: scripted, restart: false}
env:
  A_CONFIG: |
    configVersion: v1
    kubernetes:
      - {name: short, kind: cm, namespace: {nameSelector: {matchNames: [default]}}}
      - {name: plural, kind: CONFIGMAPS, namespace: {nameSelector: {matchNames: [default]}}}
      - {name: lower, kind: configmap, namespace: {nameSelector: {matchNames: [default]}}}
      - {kind: Secret, queue: q, namespace: {nameSelector: {matchNames: [default]}}}
  B_CONFIG: '{configVersion: v1, kubernetes: [{kind: cm, namespace: {nameSelector: {matchNames: [default]}}, executeHookOnSynchronization: false}]}'
  C_CONFIG: '{configVersion: v1, kubernetes: [{name: "x", group: g, kind: pods}, {name: "y", group: g, kind: jobs}]}'
  A_RUN: &print grep -v '"metadata"' "$BINDING_CONTEXT_PATH" || true # Whole objects differ between the backends.
  C_RUN: *print
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: one}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: three}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: two}}
x-all: &all [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: one}}}, {}, {}]
steps:
  - expect:
      hookOrder:
        - {hook: a.sh, contexts: [{binding: short, type: Synchronization, objects: *all}]}
        - {hook: a.sh, contexts: [{binding: plural, objects: *all}]}
        - {hook: a.sh, contexts: [{binding: lower, objects: *all}]}
        - a.sh
        - c.sh
      logs:
        - {hook: a.sh, message: '[{"binding":"kubernetes","objects":[],"type":"Synchronization"}]', fields: {queue: main}}
        - {hook: c.sh, message: '[{"binding":"y","groupName":"g","snapshots":{"x":[],"y":[]},"type":"Group"}]'}
  - delete: configmap/two
  - expect:
      hookRuns: {b.sh: 1}
      contexts: {b.sh: [{watchEvent: Deleted, object: {metadata: {name: two}}}]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: hook acceptance 13, the hand-over from Synchronization to events
operator: {hooks-dir: scripted, restart: false}
env:
  A_CONFIG: '{configVersion: v1, kubernetes: [{kind: jobs}]}'
  B_CONFIG: '{configVersion: v1, kubernetes: [{kind: cm, namespace: {nameSelector: {matchNames: [default]}}, jqFilter: .metadata.name}]}'
steps:
  - operator: crash
  - hook: {path: a.sh, takes: 5s}
  - hook: {path: b.sh, takes: 5s}
  - operator: start
  - wait: 1s
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: p}}
  - expect: {hookOrder: [a.sh, b.sh, a.sh]}
  - wait: 5s
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: q}}
  - settle: 1m
  - expect:
      hookOrder:
        - {hook: b.sh, contexts: [{type: Synchronization, objects: [{filterResult: p}]}]}
        - {hook: b.sh, contexts: [{watchEvent: Added, filterResult: q}]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: the events of a binding with its own queue wait for a good Synchronization
operator: {hooks-dir: scripted, restart: false}
env:
  A_CONFIG: '{configVersion: v1, kubernetes: [{kind: cm, queue: own, namespace: {nameSelector: {matchNames: [default]}}, jqFilter: .metadata.name}]}'
steps:
  - operator: crash
  - hook: {path: a.sh, exit: 1}
  - operator: start
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: early}}
  - expect: {hookOrder: [a.sh, a.sh]}
  - wait: 5s
  - expect:
      hookOrder: [{hook: a.sh, contexts: [{type: Synchronization, objects: [{filterResult: early}]}]}]
  - hook: {path: a.sh, exit: 0}
  - settle: 1m
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: late}}
  - expect:
      hookOrder:
        - {hook: a.sh, contexts: [{type: Synchronization, objects: [{filterResult: early}]}]}
        - {hook: a.sh, contexts: [{watchEvent: Added, filterResult: late}]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: with isolation, a hook whose CRD comes later holds up no other, and recovers
operator: {hooks-dir: scripted, restart: false, hook-isolation: true}
env:
  A_CONFIG: '{configVersion: v1, kubernetes: [{kind: Site}]}'
  B_CONFIG: '{configVersion: v1, kubernetes: [{kind: cm, namespace: {nameSelector: {matchNames: [default]}}}]}'
steps:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: app}}
  - wait: 20s
  - expect:
      hookOrder: [b.sh, b.sh]
      logs: {level: error, message: the cluster serves no kind Site}
  - apply: site-crd.yaml
  - settle: 1m
  - apply: {apiVersion: acme.io/v1, kind: Site, metadata: {name: shop}}
  - expect:
      hookOrder:
        - {hook: a.sh, contexts: [{type: Synchronization, objects: []}]}
        - {hook: a.sh, contexts: [{watchEvent: Added, object: {kind: Site}}]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: hook acceptance 30, a stop lets the running hook finish and drops the rest
operator: {hooks-dir: scripted, restart: false}
env:
  A_CONFIG: &minutely '{configVersion: v1, schedule: [{crontab: "* * * * *"}]}'
  B_CONFIG: *minutely
  C_CONFIG: *minutely
  A_RUN: |
    echo '{operation: CreateIfNotExists, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: done, namespace: default}}}' >"$KUBERNETES_PATCH_PATH"
steps:
  - hook: {path: a.sh, takes: 5s}
  - wait: 1m2s
  - operator: stop
  - expect: {absent: configmap/done}
  - wait: 3s
  - expect: {counts: {configmap/done: 1}}
  - wait: 5m
  - expect: {hookOrder: [], hookRuns: {a.sh: 1, b.sh: 0, c.sh: 0}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: of two replicas one runs hooks, and its successor synchronizes before it takes events
replicas: 2
operator: {hooks-dir: scripted, restart: false}
env:
  A_CONFIG: |
    configVersion: v1
    schedule: [{name: tick, crontab: "* * * * *"}]
    kubernetes: [{name: configs, kind: cm, namespace: {nameSelector: {matchNames: [default]}}, jqFilter: .metadata.name}]
steps:
  - hook: {path: a.sh, takes: 10s}
  - wait: 1m5s
  - expect:
      leader: 1
      hookOrder: [{hook: a.sh, contexts: [{type: Synchronization}]}, {hook: a.sh, contexts: [{binding: tick}]}]
  - operator: crash
    replica: leader
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: meanwhile}}
  - wait: 20s
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: after}}
  - wait: 40s
  - expect:
      leader: 2
      hookOrder:
        - {hook: a.sh, contexts: [{type: Synchronization, objects: [{filterResult: meanwhile}]}]}
        - {hook: a.sh, contexts: [{watchEvent: Added, filterResult: after}]}
        - {hook: a.sh, contexts: [{binding: tick}]}
