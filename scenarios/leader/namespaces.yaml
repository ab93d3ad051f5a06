# An instance serves the namespaces that its selector matches, under a Lease of its own.
apiVersion: davit.dev/v1
kind: Scenario
name: a namespace is served while it has the label, and catches up when it gets it back
replicas: 2
operator: {namespace-selector: shard=a}
given:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {shard: a}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: shop}, data: {mode: fast}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
  - {apiVersion: v1, kind: Namespace, metadata: {name: blog, labels: {shard: b}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: blog}, data: {mode: fast}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: blog, annotations: {davit.dev/restart: "true"}}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: "web:1", envFrom: [configMapRef: {name: app}]}]}
steps:
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - patch: {object: blog/configmap/app, data: {mode: slow}}
  - wait: 1m
  - expect:
      restarts: {shop/deployment/web: 1, blog/deployment/web: 0}
      objects: [{object: blog/deployment/web, metadata: {generation: 1}}]
      absent: lease/davit
      counts: {lease/davit-*: 1}
  - name: the label goes while a restart is due
    patch: {object: shop/configmap/app, data: {mode: safe}}
  - wait: 2s
  - patch: {object: namespace/shop, metadata: {labels: {shard: null}}}
  - wait: 1h
  - expect: {writes: 0, metrics: {davit_restart_workloads: 0}}
  - operator: stop
    replica: leader
  - patch: {object: namespace/shop, metadata: {labels: {shard: a}}}
  - patch: {object: namespace/blog, metadata: {labels: {shard: a}}}
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 2, blog/deployment/web: 0}, current: shop/deployment/web}
  - patch: {object: blog/configmap/app, data: {mode: safe}}
  - wait: 1m
  - expect: {restarts: {blog/deployment/web: 1}}
  - operator: {namespace-selector: shard=b}
  - expect: {counts: {lease/davit-*: 2}}
