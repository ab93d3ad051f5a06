# davit.dev/restart-strategy: evict.
apiVersion: davit.dev/v1
kind: Scenario
name: eviction replaces every pod, one at a time, and leaves a GitOps tool nothing to put back
given: [manifests/cache.yaml, manifests/budget.yaml]
always:
  rollouts: {deployment/cache: 0}
  unavailable: {deployment/cache: {max: 1}}
steps:
  - pods: {object: deployment/cache, startup: 30s}
  - patch: {object: configmap/cache, data: {size: 2g}}
  - wait: 34s
  - expect: {restarts: {deployment/cache: 1}, evictions: {deployment/cache: 1}}
  - name: the GitOps tool applies its template again
    patch: {object: deployment/cache, spec: {template: {metadata: {annotations: null}}}}
  - wait: 61s
  - expect:
      restarts: {deployment/cache: 1}
      current: deployment/cache
      unfinished: 0
      events: [{object: deployment/cache, reason: Restarted, count: 1}]
      metrics: {'davit_evictions_total{result="evicted"}': 3, 'davit_evictions_total{result="blocked"}': 0}
      jq: [{object: deployment/cache, query: '.metadata.annotations["davit.dev/restart-record"] | fromjson | has("evict")', equals: false}]
  - operator: start
  - wait: 1h
  - expect: {writes: 0}
---
apiVersion: davit.dev/v1
kind: Scenario
name: eviction restarts OnDelete workloads, within the limit on rollouts and in order
operator: {restart-max-concurrent: 1}
given: [manifests/shop.yaml, ../restart/manifests/queue.yaml, ../restart/manifests/agent.yaml]
always:
  unfinished: {max: 1}
  rollouts: {statefulset/queue: 0, daemonset/agent: 0}
  unavailable: {statefulset/queue: {max: 1}, daemonset/agent: {max: 1}}
steps:
  - patch:
      object: statefulset/queue
      metadata: {annotations: {davit.dev/restart-strategy: evict}}
      spec: {updateStrategy: {type: OnDelete, rollingUpdate: null}}
  - patch:
      object: daemonset/agent
      metadata: {annotations: {davit.dev/restart-strategy: evict, davit.dev/restart-after: statefulset/queue}}
      spec: {updateStrategy: {type: OnDelete, rollingUpdate: null}}
  - pods: {object: statefulset/queue, startup: 30s}
  - pods: {object: daemonset/agent, startup: 30s}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 20s
  - name: a new process does not take the new queue-0 for the old one
    operator: crash
  - operator: start
  - wait: 44s
  - expect: {restarts: {statefulset/queue: 1, daemonset/agent: 0}}
  - settle: 2m
  - expect:
      restarts: {statefulset/queue: 1, daemonset/agent: 1, deployment/*: 1}
      current: [statefulset/queue, daemonset/agent, deployment/*]
      evictions: {statefulset/queue: 2, daemonset/agent: 2}
---
apiVersion: davit.dev/v1
kind: Scenario
name: eviction waits for a disruption budget and for a missing config, and spares pods that are not the workload's
given:
  - manifests/cache.yaml
  - manifests/budget.yaml
  - {apiVersion: v1, kind: Pod, metadata: {name: debug, labels: {app: cache}}, spec: {containers: [{name: main, image: "shell:1"}]}}
always:
  objects: [{object: pod/debug}]
  unavailable: {deployment/cache: {max: 1}}
steps:
  - patch: {object: pdb/cache, spec: {maxUnavailable: 0}}
  - pods: {object: deployment/cache, startup: 1m}
  - patch: {object: configmap/cache, data: {size: 2g}}
  - wait: 10m
  - expect:
      evictions: {deployment/cache: 0}
      events: [{object: deployment/cache, reason: EvictionBlocked, message: budget, count: 1}]
      metrics: {'davit_evictions_total{result="blocked"}': {min: 20, max: 30}}
      explain: {deployment/cache: budget}
  - patch: {object: pdb/cache, spec: {maxUnavailable: 1}}
  - wait: 30s
  - expect: {evictions: {deployment/cache: 1}}
  - delete: configmap/cache
  - wait: 1h
  - expect: {unfinished: 0, evictions: {deployment/cache: 1}}
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: cache}, data: {size: 2g}}
  - settle: 5m
  - expect:
      restarts: {deployment/cache: 1}
      current: deployment/cache
      evictions: {deployment/cache: 3}

  - name: Kubernetes evicts no pod that two budgets select
    apply: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: all}, spec: {selector: {}, minAvailable: 1}}
  - patch: {object: configmap/cache, data: {size: 3g}}
  - wait: 1m
  - expect: {events: [{object: deployment/cache, reason: EvictionBlocked, message: more than one, count: 1}]}
  - delete: pdb/all
  - settle: 5m
  - expect: {current: deployment/cache, evictions: {deployment/cache: 6}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: each pod is evicted once, whichever request fails or is the last of a process
given: [manifests/cache.yaml, manifests/budget.yaml]
always:
  rollouts: {deployment/cache: 0}
  unavailable: {deployment/cache: {max: 1}}
steps:
  - pods: {object: deployment/cache, startup: 30s}
  - patch: {object: configmap/cache, data: {size: 2g}}
  - fault: {verb: list, resource: pods, error: crash-after}
  - wait: 1m
  - operator: start
  - name: the write that puts the pods on record
    fault: {verb: patch, error: crash-before}
  - wait: 1m
  - expect: {restarts: {deployment/cache: 0}}
  - operator: start
  - fault: {verb: patch, error: crash-after}
  - wait: 1m
  - expect: {restarts: {deployment/cache: 1}, evictions: {deployment/cache: 0}}
  - name: the first eviction
    fault: {verb: evict, error: crash-before}
  - operator: start
  - wait: 1m
  - fault: {verb: evict, error: crash-after}
  - operator: start
  - wait: 10s
  - name: the second, with its answer lost; the third, landing after its process has died
    fault: {verb: evict, error: lost-response}
  - fault: {verb: evict, error: lands-after-crash}
  - operator: start
  - wait: 2m
  - name: the write that takes the list out of the record
    fault: {verb: patch, error: crash-before}
  - operator: start
  - wait: 2m
  - operator: start
  - settle: 1m
  - expect:
      restarts: {deployment/cache: 1}
      current: deployment/cache
      evictions: {deployment/cache: 3}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a change in the middle of an eviction begins it again, with the pods that are not ready
given: [manifests/cache.yaml]
always: {unavailable: {deployment/cache: {max: 1}}}
steps:
  - name: the new pod never gets ready, so no second one goes
    pods: {object: deployment/cache, ready: false}
  - patch: {object: configmap/cache, data: {size: typo}}
  - wait: 1h
  - expect: {evictions: {deployment/cache: 1}}
  - patch: {object: configmap/cache, data: {size: 2g}}
  - wait: 5s
  - name: the one that is not ready, the fourth that was made, goes first
    expect: {restarts: {deployment/cache: 2}, absent: [pod/cache-deploy4]}
  - pods: {object: deployment/cache, ready: true, startup: 30s}
  - wait: 40s
  - name: going back to the first value replaces the pods that have the second
    patch: {object: configmap/cache, data: {size: 1g}}
  - settle: 5m
  - expect: {restarts: {deployment/cache: 3}, current: deployment/cache, unfinished: 0}
