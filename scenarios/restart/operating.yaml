# Flags, metrics and Events.
apiVersion: davit.dev/v1
kind: Scenario
name: dry-run decides, and writes nothing
operator: {dry-run: true}
given: [manifests/web.yaml]
always:
  writes: 0
  absent: [secret/davit-digest-key]
  events: [{object: deployment/web, count: 0}]
steps:
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 1h
  - expect: {metrics: {'davit_restart_decisions_total{reason="WouldRestart"}': 1}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: only the named namespaces are watched, and none with restarts off
operator: {namespaces: [shop]}
given: [manifests/web.yaml, manifests/shop.yaml]
steps:
  - patch: {object: configmap/app, data: {level: debug}}
  - patch: {object: shop/configmap/app, data: {level: debug}}
  - wait: 1h
  - expect:
      restarts: {deployment/web: 0, shop/deployment/cart: 1}
      objects: [{object: deployment/web, metadata: {annotations: {davit.dev/restart-record: null}}}]
  - operator: {restart: false}
  - patch: {object: shop/configmap/app, data: {level: warn}}
  - wait: 1h
  - expect: {writes: 0}
---
apiVersion: davit.dev/v1
kind: Scenario
name: metrics follow workloads from waiting to restarted
given: [manifests/web.yaml, manifests/api.yaml, manifests/queue.yaml]
steps:
  - patch: {object: configmap/app, data: {level: debug}}
  - expect:
      metrics:
        davit_restarts_total: 0
        davit_restart_workloads{state="waiting"}: 3
        davit_restart_workloads{state="current"}: 0
  - settle: 1m
  - expect:
      metrics:
        davit_restarts_total{kind="Deployment"}: 2
        davit_restarts_total{kind="StatefulSet"}: 1
        davit_restarts_total{kind="DaemonSet"}: 0
        davit_restart_workloads{state="waiting"}: 0
        davit_restart_workloads{state="current"}: 3
---
apiVersion: davit.dev/v1
kind: Scenario
name: an Event names the configs and keys that changed, also after downtime
given: [manifests/pair.yaml, manifests/environment.yaml]
steps:
  - patch: {object: configmap/settings, data: {a: second, c: first}}
  - patch: {object: secret/tokens, stringData: {b: second}}
  - settle: 1m
  - expect:
      events:
        - {object: deployment/one-key, reason: Restarted, message: configmap/settings changed (key a)}
        - object: deployment/all-keys
          reason: Restarted
          message: configmap/settings changed (keys a, c); secret/tokens changed (key b)
  - operator: crash
  - patch: {object: configmap/settings, data: {b: second}}
  - operator: start
  - settle: 1m
  - expect:
      events:
        - {object: deployment/all-keys, reason: Restarted, message: configmap/settings changed (key b), count: 1}
