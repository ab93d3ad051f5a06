# Someone else's rollout stands in for a restart only on evidence that it began after the change.
# Doubt costs an extra rollout, never a missed one.
apiVersion: davit.dev/v1
kind: Scenario
name: a release that edits the config and then the image rolls once
given: [manifests/web.yaml, manifests/queue.yaml, manifests/agent.yaml]
steps:
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 200ms
  - patch: {object: deployment/web, spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}
  - patch: {object: statefulset/queue, spec: {template: {spec: {containers: [{name: main, image: "queue:2"}]}}}}
  - patch: {object: daemonset/agent, spec: {template: {spec: {containers: [{name: main, image: "agent:2"}]}}}}
  - wait: 1h
  - name: the records say so too
    operator: crash
  - operator: start
  - wait: 1h
  - expect:
      rollouts: {deployment/web: 1, statefulset/queue: 1, daemonset/agent: 1}
      current: [deployment/web, statefulset/queue, daemonset/agent]
---
apiVersion: davit.dev/v1
kind: Scenario
name: a release that edits the image and then the config rolls twice
given: [manifests/web.yaml]
steps:
  - patch: {object: deployment/web, spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}
  - wait: 200ms
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 1h
  - expect: {rollouts: {deployment/web: 2}, restarts: {deployment/web: 1}, current: [deployment/web]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a rollout covers an earlier edit that davit hears of later
given: [manifests/web.yaml]
steps:
  - watch: {resource: configmaps, lag: 3s}
  - patch: {object: configmap/app, data: {level: debug}}
  - patch: {object: deployment/web, spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}
  - wait: 1h
  - expect: {restarts: {deployment/web: 0}, current: [deployment/web]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a rollout does not cover a later edit that davit hears of first
given: [manifests/web.yaml]
steps:
  - watch: {resource: deployments, lag: 3s}
  - patch: {object: deployment/web, spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 1h
  - expect: {restarts: {deployment/web: 1}, current: [deployment/web]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a rollout between two edits, or a change of scale, covers nothing
given: [manifests/web.yaml, manifests/api.yaml]
steps:
  - patch: {object: configmap/app, data: {level: debug}}
  - patch: {object: deployment/web, spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}
  - patch: {object: secret/db, stringData: {password: second}}
  - patch: {object: deployment/api, spec: {replicas: 3}}
  - wait: 1h
  - expect:
      restarts: {deployment/web: 1, deployment/api: 1}
      current: [deployment/web, deployment/api]
---
apiVersion: davit.dev/v1
kind: Scenario
name: a rollout covers nothing while an earlier one is running
given: [manifests/web.yaml]
steps:
  - pods: {object: deployment/web, startup: 30s}
  - patch: {object: deployment/web, spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}
  - wait: 10s
  - patch: {object: configmap/app, data: {level: debug}}
  - patch: {object: deployment/web, spec: {template: {spec: {containers: [{name: main, image: "web:3"}]}}}}
  - wait: 1h
  - expect: {restarts: {deployment/web: 1}, current: [deployment/web]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a rollout that is found by a list covers nothing
given: [manifests/web.yaml]
steps:
  - watch: {resource: deployments, lag: 1h}
  - patch: {object: configmap/app, data: {level: debug}}
  - patch: {object: deployment/web, spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}
  - watch: {resource: deployments, lag: 0s, expire: true}
  - wait: 1h
  - expect: {restarts: {deployment/web: 1}, current: [deployment/web]}
  - name: nor does one that was made in downtime
    operator: crash
  - patch: {object: configmap/app, data: {level: info}}
  - patch: {object: deployment/web, spec: {template: {spec: {containers: [{name: main, image: "web:3"}]}}}}
  - operator: start
  - wait: 1h
  - expect: {restarts: {deployment/web: 2}, current: [deployment/web]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: no rollout covers anything when versions are not compared
operator: {restart-compare-versions: false}
given: [manifests/web.yaml]
steps:
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 200ms
  - patch: {object: deployment/web, spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}
  - wait: 1h
  - expect: {restarts: {deployment/web: 1}, current: [deployment/web]}
