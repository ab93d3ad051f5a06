apiVersion: davit.dev/v1
kind: Scenario
name: a rollout goes down the partitions, and scaling adds pods first
given: [manifests/monitored.yaml, manifests/web.yaml]
steps:
  - pods: {object: qsts/web, startup: 5s}
  - wait: 24s
  - expect:
      canary: {statefulset/web: [CanaryUpscale 0]}
      objects: [{object: qsts/web, status: {rollout: CanaryUpscale, ready: false}}]
  - wait: 1s
  - expect: {canary: {statefulset/web: [Done 0]}}
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}}}
  - expect:
      objects: [{object: qsts/web, status: {rollout: Canary, conditions: [{type: Applied, status: "True", reason: Applied}, {type: RolledOut, status: "False", reason: Canary}]}}]
      canary: {statefulset/web: [Pending 3, Canary 2]}
      replaced: {statefulset/web: [web-2]}
      explain: {qsts/web: ["Canary at partition 2; it waits for web-2 to be updated and ready, with no time limit"]}
  - name: an open rollout goes on after a crash
    operator: crash
  - wait: 1m
  - operator: start
  - wait: 10s
  - expect:
      canary: {statefulset/web: [Rollout 1, Rollout 0, Done 0]}
      replaced: {statefulset/web: [web-1, web-0]}
  - name: no pods are no obstacle
    patch: {object: qsts/web, spec: {template: {spec: {replicas: 0}}}}
  - wait: 1m
  - expect:
      canary: {statefulset/web: [Pending 0, Done 0]}
      objects: [{object: qsts/web, status: {ready: true}}]
  - patch: {object: qsts/web, spec: {template: {spec: {replicas: 2}}}}
  - wait: 1m
  - expect: {canary: {statefulset/web: [Pending 0, CanaryUpscale 0, Done 0]}}
  - pods: {object: qsts/web, startup: 0s}
  - patch: {object: qsts/web, spec: {template: {spec: {replicas: 4}}}}
  - wait: 1m
  - expect:
      canary: {statefulset/web: [Pending 2, CanaryUpscale 1, Rollout 0, Done 0]}
      replaced: {statefulset/web: [web-1, web-0]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: without REPLICAS, scaling replaces no pod, and ordinals may start anywhere
given:
  - manifests/monitored.yaml
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: web}
    spec:
      injectReplicasEnv: false
      template:
        spec:
          replicas: 2
          ordinals: {start: 5}
          template: {spec: {containers: [{name: main, image: "web:1"}]}}
steps:
  - wait: 10s
  - expect: {canary: {statefulset/web: [CanaryUpscale 0, Done 0]}}
  - patch: {object: qsts/web, spec: {template: {spec: {replicas: 3}}}}
  - patch: {object: qsts/web, spec: {template: {spec: {replicas: 4}}}}
  - expect:
      canary: {statefulset/web: []}
      replaced: {statefulset/web: []}
      rollouts: {statefulset/web: 0}
      counts: {pod/web-*: 4}
      jq: [{object: statefulset/web, query: '[.spec.template.spec.containers[].env[].name] | index("REPLICAS")', equals: null}]
  - pods: {object: qsts/web, startup: 5s}
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}}}
  - wait: 5s
  - name: scaling below the partition moves it
    patch: {object: qsts/web, spec: {template: {spec: {replicas: 2}}}}
  - wait: 1m
  - expect:
      canary: {statefulset/web: [Pending 4, Canary 3, Rollout 2, Rollout 1, Rollout 0, Done 0]}
      unfinished: 0
  - name: but a canary that is scaled away has failed, and takes no other pod with it
    patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:3"}]}}}}}}
  - patch: {object: qsts/web, spec: {template: {spec: {replicas: 1}}}}
  - wait: 1m
  - expect:
      canary: {statefulset/web: [Pending 2, Canary 1, Failed 1]}
      objects: [{object: pod/web-5, spec: {containers: [{name: main, image: "web:2"}]}}]
---
apiVersion: davit.dev/v1
kind: Scenario
name: a failed canary stays where it is until the template is corrected or reverted
given:
  - manifests/monitored.yaml
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: web}
    spec:
      template:
        metadata: {annotations: {quarks.cloudfoundry.org/canary-watch-time-ms: "30000"}}
        spec:
          replicas: 3
          template: {spec: {containers: [{name: main, image: "web:1"}]}}
steps:
  - pods: {image: "web:bad", ready: false}
  - wait: 10s
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:bad"}]}}}}}}
  - wait: 29s
  - expect:
      canary: {statefulset/web: [CanaryUpscale 0, Done 0, Pending 3, Canary 2]}
      replaced: {statefulset/web: [web-2]}
      explain: {qsts/web: [fails in 1s]}
  - wait: 1s
  - expect:
      canary: {statefulset/web: [Failed 2]}
      objects: [{object: qsts/web, status: {rollout: Failed, conditions: [{type: RolledOut, status: "False", reason: Failed}]}}]
      events: [{object: qsts/web, reason: CanaryFailed, message: web-2, count: 1}]
      metrics: {'davit_statefulset_rollouts_total{result="failed"}': 1}
  - patch: {object: qsts/web, metadata: {labels: {team: shop}}}
  - expect: {writes: 0}
  - name: a write that leaves the pod template alone keeps state, start and partition
    patch: {object: qsts/web, spec: {template: {metadata: {labels: {team: shop}}}}}
  - wait: 1h
  - expect:
      canary: {statefulset/web: []}
      replaced: {statefulset/web: []}
      objects: [{object: statefulset/web, metadata: {labels: {team: shop}, annotations: {quarks.cloudfoundry.org/version: "3", quarks.cloudfoundry.org/update-start-time: "1893456010"}}}]
  - name: a revert deletes only the unready pod
    patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:1"}]}}}}}}
  - expect:
      canary: {statefulset/web: [Pending 3, Canary 2, Rollout 1, Rollout 0, Done 0]}
      replaced: {statefulset/web: [web-2]}
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:bad"}]}}}}}}
  - wait: 30s
  - expect: {canary: {statefulset/web: [Pending 3, Canary 2, Failed 2]}}
  - name: a correction deletes it too, though the operator crashes on the way
    fault: {verb: delete, resource: pods, error: crash-before}
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}}}
  - operator: start
  - expect:
      canary: {statefulset/web: [Pending 3, Canary 2, Rollout 1, Rollout 0, Done 0]}
      replaced: {statefulset/web: [web-2, web-1, web-0]}
      events: [{object: qsts/web, reason: StuckPodDeleted, count: 2}]
---
apiVersion: davit.dev/v1
kind: Scenario
name: the update limit ends a rollout half way, and a correction frees the pod below the new partition
given:
  - manifests/monitored.yaml
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: web}
    spec:
      template:
        metadata: {annotations: {quarks.cloudfoundry.org/update-watch-time-ms: "90000"}}
        spec:
          replicas: 3
          template: {spec: {containers: [{name: main, image: "web:1"}]}}
steps:
  - wait: 10s
  - pods: {object: qsts/web, startup: 5s}
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}}}
  - wait: 5s
  - pods: {image: "web:2", ready: false}
  - wait: 85s
  - expect: {canary: {statefulset/web: [CanaryUpscale 0, Done 0, Pending 3, Canary 2, Rollout 1, Failed 1]}}
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:3"}]}}}}}}
  - wait: 1m
  - expect:
      canary: {statefulset/web: [Pending 3, Canary 2, Rollout 1, Rollout 0, Done 0]}
      replaced: {statefulset/web: [web-1, web-2, web-1, web-0]}
  - name: an unready pod of the current revision holds everything up, and is named
    pods: {object: pod/web-0, ready: false}
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:4"}]}}}}}}
  - expect: {explain: {qsts/web: [Kubernetes replaces no pod until web-0]}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a StatefulSet of anyone's gets a canary if it asks, and no step rests on a lagging watch
given: [manifests/monitored.yaml, manifests/web.yaml]
steps:
  - apply:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: own, annotations: {quarks.cloudfoundry.org/canary-rollout-enabled: "true"}}
      spec:
        replicas: 2
        selector: {matchLabels: {app: own}}
        template: {metadata: {labels: {app: own}}, spec: {containers: [{name: main, image: "own:1"}]}}
  - patch: {object: statefulset/own, spec: {template: {spec: {containers: [{name: main, image: "own:2"}]}}}}
  - wait: 10s
  - expect:
      canary: {statefulset/own: [CanaryUpscale 0, Done 0, Pending 2, Canary 1, Rollout 0, Done 0]}
  - watch: {resource: pods, lag: 1m}
  - pods: {image: "web:bad", ready: false}
  - patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:bad"}]}}}}}}
  - name: the watch still shows web-2 ready at the revision that comes back
    patch: {object: qsts/web, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "web:1"}]}}}}}}
  - wait: 2m
  - expect:
      replaced: {statefulset/web: [web-2, web-2]}
      objects: [{object: qsts/web, status: {ready: true, rollout: Done}}]
