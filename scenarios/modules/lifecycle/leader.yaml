apiVersion: davit.dev/v1
kind: Scenario
name: a new leader takes the releases over as they are, and finishes one that is pending
operator: {modules-dir: app, restart: false}
replicas: 2
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {webEnabled: "true", web: "tag: 1"}}
steps:
  - wait: 1m
  - name: a standby runs nothing
    expect:
      leader: 1
      hookOrder: [web/hooks/start.sh, deploy: web]

  - operator: stop
    replica: 1
  - operator: start
    replica: 1
  - settle: 1m
  - expect:
      leader: 2
      hookOrder: [web/hooks/start.sh]
      writes: 0
      modules: {web: Ready}

  - fault: {verb: patch, resource: configmap, delay: 5s}
  - patch: {object: configmap/addon-operator, data: {web: "tag: 2"}}
  - fault: {replica: leader, error: unavailable, for: 1m}
  - wait: 6s
  - name: the leader is cut off in the middle of an upgrade
    expect: {releases: {web: {revision: 2, status: pending-upgrade}}}
  - wait: 2m
  - expect:
      leader: 1
      releases: {web: {history: [superseded, deployed]}}
      rollouts: {deployment/web: 1}
