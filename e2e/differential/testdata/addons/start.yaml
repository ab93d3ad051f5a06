apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: addons}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: for-global}, data: {zone: north}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: for-switch}, data: {wanted: "false"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: for-base}, data: {colour: red}}
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      namespace: addons
      name: addon-operator
      annotations: {addon-operator/values-checksums: '{"global":"0123"}'}
    data:
      global: "tier: gold"
      base: |
        list: [3]
        limits: {cpu: 2}
        db: {host: here}
      edgeProxy: "mode: on"
