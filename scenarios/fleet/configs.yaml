# davit.dev/restart-on and davit.dev/restart-ignore.
apiVersion: davit.dev/v1
kind: Scenario
name: restart-on tracks a config that the template does not name, and its coming and going
given:
  - manifests/shop.yaml
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: flags}, data: {beta: "off"}}
always: {restarts: {deployment/api: 0}}
steps:
  - patch: {object: deployment/web, metadata: {annotations: {davit.dev/restart-on: "cm/flags,\nSecret/token"}}}
  - wait: 1m
  - name: naming them restarts nothing
    expect: {restarts: {deployment/web: 0}, explain: {deployment/web: [configmap/flags, secret/token]}}
  - patch: {object: configmap/flags, data: {beta: "on"}}
  - wait: 1m
  - expect:
      restarts: {deployment/web: 1}
      events: [{object: deployment/web, reason: Restarted, message: configmap/flags}]
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: token}, stringData: {value: first}}
  - wait: 1m
  - expect: {restarts: {deployment/web: 2}}
  - operator: stop
  - delete: secret/token
  - operator: start
  - wait: 1m
  - expect: {restarts: {deployment/web: 3}}
  - name: dropping the name drops a restart that is waiting
    patch: {object: configmap/flags, data: {beta: "off"}}
  - patch: {object: deployment/web, metadata: {annotations: {davit.dev/restart-on: null}}}
  - wait: 1m
  - expect: {restarts: {deployment/web: 3}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: restart-ignore wins over every way to track a config, but pods still need it
given: [../restart/manifests/web.yaml]
steps:
  - patch:
      object: deployment/web
      metadata: {annotations: {davit.dev/restart-ignore: secret/db, davit.dev/restart-on: secret/db}}
  - patch: {object: secret/db, stringData: {password: second}}
  - wait: 1h
  - expect: {restarts: {deployment/web: 0}, explain: {deployment/web: [secret/db, restart-ignore]}}
  - delete: secret/db
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 1h
  - expect:
      restarts: {deployment/web: 0}
      events: [{object: deployment/web, reason: ConfigMissing, message: secret/db}]
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: third}}
  - settle: 1m
  - expect: {restarts: {deployment/web: 1}, current: deployment/web}
  - name: without the annotation it counts again, from now on
    patch: {object: deployment/web, metadata: {annotations: {davit.dev/restart-ignore: null}}}
  - wait: 1m
  - expect: {restarts: {deployment/web: 1}}
  - patch: {object: secret/db, stringData: {password: fourth}}
  - settle: 1m
  - expect: {restarts: {deployment/web: 2}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: restart-on reaches into another namespace only if that is shared
operator: {restart-shared-namespaces: platform}
given:
  - manifests/shop.yaml
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: platform}, data: {ca: first}}
  - {apiVersion: v1, kind: Secret, metadata: {name: keys, namespace: bank}, stringData: {pin: first}}
steps:
  - patch: {object: deployment/web, metadata: {annotations: {davit.dev/restart-on: platform/configmap/app bank/secret/keys}}}
  - patch: {object: bank/secret/keys, stringData: {pin: second}}
  - wait: 1m
  - expect:
      restarts: {deployment/*: 0}
      events: [{object: deployment/web, reason: InvalidAnnotation, message: restart-shared-namespaces, count: 1}]
  - name: it is not mixed up with its namesake in the workload's own namespace
    patch: {object: platform/configmap/app, data: {ca: second}}
  - wait: 1m
  - expect: {restarts: {deployment/web: 1, deployment/api: 0}}
  - name: its configs are followed even if its workloads are not
    operator: {restart-shared-namespaces: platform, namespaces: default}
  - patch: {object: platform/configmap/app, data: {ca: third}}
  - wait: 1m
  - expect: {restarts: {deployment/web: 2, deployment/api: 0}}
