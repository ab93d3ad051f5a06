# The hooks in scripted/ take their configs and bodies from `env`.
apiVersion: davit.dev/v1
kind: Scenario
name: hook acceptance 16 and 17, neighbours in a queue are combined
operator: {hooks-dir: scripted, restart: false}
env:
  A_CONFIG: |
    configVersion: v1
    kubernetes:
      - {name: "x", kind: cm, nameSelector: {matchNames: ["x"]}, executeHookOnSynchronization: false}
      - {name: "y", kind: cm, nameSelector: {matchNames: ["y"]}, executeHookOnSynchronization: false}
      - {name: gx, group: g, kind: cm, nameSelector: {matchNames: [gx]}, executeHookOnSynchronization: false}
      - {name: gy, group: g, kind: cm, nameSelector: {matchNames: [gy]}, executeHookOnSynchronization: false}
  B_CONFIG: '{configVersion: v1, kubernetes: [{name: z, kind: cm, nameSelector: {matchNames: [z]}, executeHookOnSynchronization: false}]}'
  C_CONFIG: '{configVersion: v1, schedule: [{crontab: "@hourly"}]}'
steps:
  - hook: {path: c.sh, takes: 1m} # It keeps the queue busy.
  - wait: 1h
  - apply:
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: "x"}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: "y"}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: z}}
  - delete: configmap/x
  - wait: 1h
  - expect:
      hookOrder:
        - c.sh
        - {hook: a.sh, contexts: [{binding: "x"}, {binding: "y"}]}
        - {hook: b.sh, contexts: [{binding: z}]}
        - {hook: a.sh, contexts: [{binding: "x"}]}
        - c.sh
  - apply:
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: gx}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: gy}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: "x"}}
  - delete: configmap/gx
  - settle: 1m
  - expect:
      hookOrder:
        - {hook: a.sh, contexts: [{binding: gy, type: Group}, {binding: "x", type: Event}, {binding: gx, type: Group}]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: hook acceptance 18, a failing hook backs off while other queues go on
description: Each delay from the second to the sixth has up to 0.9s of jitter.
operator: {hooks-dir: scripted, restart: false}
env:
  A_CONFIG: '{configVersion: v1, kubernetes: [{kind: cm, queue: own, namespace: {nameSelector: {matchNames: [default]}}, executeHookOnSynchronization: false}]}'
  A_RUN: echo out of luck >&2; exit 1
  B_CONFIG: '{configVersion: v1, schedule: [{crontab: "* * * * *"}]}'
steps:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: app}}
  - wait: 4.9s
  - expect: {hookRuns: {a.sh: 1}}
  - wait: 0.1s
  - expect: {hookRuns: {a.sh: 2}}
  - wait: 5.9s
  - expect: {hookRuns: {a.sh: 2}}
  - wait: 1s
  - expect: {hookRuns: {a.sh: 3}}
  - wait: 6s
  - expect: {hookRuns: {a.sh: 3}}
  - wait: 1.9s
  - expect: {hookRuns: {a.sh: 4}}
  - wait: 7.1s
  - expect: {hookRuns: {a.sh: 4}}
  - wait: 2.8s
  - expect: {hookRuns: {a.sh: 5}}
  - wait: 10.2s
  - expect: {hookRuns: {a.sh: 5}}
  - wait: 3.7s
  - expect: {hookRuns: {a.sh: 6}}
  - wait: 17.3s
  - expect: {hookRuns: {a.sh: 6}}
  - wait: 4.6s
  - expect: {hookRuns: {a.sh: 7}}
  - wait: 27.4s
  - expect: {hookRuns: {a.sh: 7}}
  - wait: 4.6s
  - expect: {hookRuns: {a.sh: 8}}
  - wait: 27.4s
  - expect: {hookRuns: {a.sh: 8}}
  - wait: 4.6s
  - expect: {hookRuns: {a.sh: 9}}
  - expect:
      hookRuns: {b.sh: 2}
      logs:
        - {level: error, message: "a.sh FAILED: out of luck", count: 9}
        - {message: trying again in 32s, count: 3}
---
apiVersion: davit.dev/v1
kind: Scenario
name: hook acceptance 19 and 20, an allowed failure and a limit on the rate
compat: shell-operator
operator: {hooks-dir: scripted}
env:
  A_CONFIG: '{configVersion: v1, kubernetes: [{kind: Secret, allowFailure: true, namespace: {nameSelector: {matchNames: [default]}}, executeHookOnSynchronization: false}]}'
  A_RUN: |
    echo '{operation: Create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: made, namespace: default}}}' >"$KUBERNETES_PATCH_PATH"
    exit 1
  B_CONFIG: |
    configVersion: v1
    settings: {executionMinInterval: 10s, executionBurst: 1}
    kubernetes: [{kind: cm, namespace: {nameSelector: {matchNames: [default]}}, jqFilter: .metadata.name, executeHookOnSynchronization: false}]
steps:
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: token}}
  - wait: 1m
  - expect:
      hookOrder: [a.sh]
      writes: 0
      metrics:
        shell_operator_hook_run_allowed_errors_total{hook="a.sh"}: 1
        shell_operator_hook_run_errors_total{hook="a.sh"}: 0
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: at-0}}
  - wait: 2s
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: at-2}}
  - wait: 2s
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: at-4}}
  - wait: 5999ms
  - expect: {hookOrder: [{hook: b.sh, contexts: [{filterResult: at-0}]}]}
  - wait: 1ms
  - expect: {hookOrder: [{hook: b.sh, contexts: [{filterResult: at-2}, {filterResult: at-4}]}]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: with retry for each object, one that fails holds up no other, and its deletion is delivered
operator: {hooks-dir: scripted, restart: false, hook-retry-per-object: true}
env:
  A_CONFIG: '{configVersion: v1, kubernetes: [{kind: cm, namespace: {nameSelector: {matchNames: [default]}}, jqFilter: .metadata.name}]}'
  A_RUN: jq -e 'all(.filterResult != "bad" or .watchEvent == "Deleted")' "$BINDING_CONTEXT_PATH"
steps:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: bad}}
  - wait: 1s
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: good}}
  - delete: configmap/bad
  - settle: 1m
  - expect:
      hookOrder:
        - a.sh
        - {hook: a.sh, contexts: [{watchEvent: Added, filterResult: bad}]}
        - {hook: a.sh, contexts: [{watchEvent: Added, filterResult: good}]}
        - {hook: a.sh, contexts: [{watchEvent: Deleted, filterResult: bad}]}
      metrics: {davit_hook_run_errors_total: 1, davit_hook_run_success_total: 3}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a time-out ends a run, whose patches are dropped
operator: {hooks-dir: scripted, restart: false, hook-timeout: 1m}
env:
  A_CONFIG: '{configVersion: v1, schedule: [{crontab: "@daily"}]}'
  A_RUN: |
    echo '{operation: CreateIfNotExists, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: done, namespace: default}}}' >"$KUBERNETES_PATCH_PATH"
steps:
  - hook: {path: a.sh, takes: 1y}
  - wait: 1d59s
  - expect: {logs: {level: error, count: 0}}
  - hook: {path: a.sh, takes: 1m}
  - wait: 1s
  - expect:
      logs: {level: error, message: "a.sh FAILED: timed out after 1m0s"}
      absent: configmap/done
  - settle: 65s
  - expect: {hookRuns: {a.sh: 2}, counts: {configmap/done: 1}}
