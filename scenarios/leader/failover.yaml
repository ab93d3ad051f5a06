# No change is lost or doubled between leaders.
apiVersion: davit.dev/v1
kind: Scenario
name: a Secret edited after the leader is killed restarts its consumers once, and nothing else
replicas: 2
given:
  - ../restart/manifests/web.yaml
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: other, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: other}}
      template:
        metadata: {labels: {app: other}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - wait: 1h
  - expect: {leader: 1, metrics: {'davit_leader{replica="1"}': 1, 'davit_leader{replica="2"}': 0, davit_ready: 2}}
  - operator: crash
    replica: leader
  - wait: 5s
  - patch: {object: secret/db, stringData: {password: second}}
  - wait: 9999ms
  - expect: {leader: none, writes: 0}
  - wait: 1ms
  - expect: {leader: 2}
  - wait: 5s
  - expect: {restarts: {deployment/web: 1, deployment/other: 0}, writes: 1}
  - name: the old leader comes back as a standby
    operator: start
    replica: 1
  - wait: 1h
  - expect: {leader: 2, writes: 0, current: deployment/*}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a clean exit hands over at once, but only when its writes are answered
replicas: 3
given: [../restart/manifests/web.yaml]
steps:
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 2s
  - operator: stop
    replica: leader
  - expect: {leader: 2, restarts: {deployment/web: 0}}
  - fault: {verb: patch, delay: 8s}
  - wait: 6s
  - name: with its restart on the way
    operator: stop
    replica: leader
  - wait: 6999ms
  - expect:
      leader: none
      restarts: {deployment/web: 0}
      objects: [{object: lease/davit, spec: {holderIdentity: replica-2.1}}]
  - wait: 1ms
  - expect: {leader: 3, restarts: {deployment/web: 1}}
  - wait: 1h
  - expect: {restarts: {deployment/web: 1}, current: deployment/web, events: [{reason: Restarted, count: 1}]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a leader that is cut off stops before another begins, and can lead again
replicas: 2
operator: {restart-grace-period: 12s}
given: [../restart/manifests/web.yaml]
always: {metrics: {davit_leader: {max: 1}}}
steps:
  - wait: 1m
  - patch: {object: configmap/app, data: {level: debug}}
  - fault: {replica: leader, resource: leases, error: unavailable, for: 30s}
  - wait: 9999ms
  - expect: {leader: 1, metrics: {'davit_restart_workloads{replica="1"}': 1}}
  - wait: 1ms
  - expect:
      leader: none
      metrics: {'davit_restart_workloads{replica="1"}': 0, 'davit_ready{replica="1"}': 0, davit_leader: 0}
  - name: its restart falls due, and it could still write it
    wait: 5s
  - expect: {leader: 2, writes: 0}
  - wait: 1m
  - expect: {restarts: {deployment/web: 1}, metrics: {davit_ready: 2}}
  - operator: stop
    replica: 2
  - patch: {object: configmap/app, data: {level: trace}}
  - wait: 1m
  - expect: {leader: 1, restarts: {deployment/web: 2}, metrics: {davit_restart_workloads: 1, davit_restarts_total: 1}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a write in flight between leaders restarts once, whichever lands first
replicas: 2
given: [../restart/manifests/web.yaml]
steps:
  - wait: 1m
  - name: the old leader's patch lands within the new one's grace period
    fault: {replica: 1, verb: patch, delay: 17s}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 6s
  - operator: crash
    replica: 1
  - wait: 1m
  - expect: {leader: 2, restarts: {deployment/web: 1}, metrics: {davit_restarts_total: 0}}
  - operator: start
    replica: 1
  - name: a deposed leader's patch lands after the new one's
    fault: {replica: 2, verb: patch, delay: 40s}
  - patch: {object: configmap/app, data: {level: trace}}
  - wait: 6s
  - fault: {replica: 2, error: unavailable, for: 20s}
  - wait: 1h
  - expect: {leader: 1, restarts: {deployment/web: 2}, current: deployment/web}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a Lease that another program holds is waited out, whatever its timestamps say
replicas: 1
operator: {leader-lease: shared}
given:
  - ../restart/manifests/web.yaml
  - apiVersion: coordination.k8s.io/v1
    kind: Lease
    metadata: {name: shared, labels: {team: ops}}
    spec: {holderIdentity: reloader-0, leaseDurationSeconds: 15, renewTime: "2001-01-01T00:00:00.000000Z"}
steps:
  - wait: 10s
  - patch: {object: lease/shared, spec: {renewTime: "2099-01-01T00:00:00.000000Z"}}
  - wait: 14999ms
  - expect: {leader: none, writes: 0, metrics: {davit_ready: 1}, explain: {deployment/web: reloader-0}}
  - wait: 1ms
  - expect:
      leader: 1
      objects: [{object: lease/shared, metadata: {labels: {team: ops}}, spec: {leaseTransitions: 1}}]
  - wait: 1h
  - name: deleting it costs no term
    delete: lease/shared
  - wait: 2s
  - expect: {leader: 1, objects: [{object: lease/shared, spec: {leaseTransitions: 1}}]}
  - name: taking it away ends the term at the next renewal
    patch: {object: lease/shared, spec: {holderIdentity: reloader-0}}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 16s
  - expect: {leader: none, restarts: {deployment/web: 0}}
  - settle: 1m
  - expect: {leader: 1, restarts: {deployment/web: 1}}
