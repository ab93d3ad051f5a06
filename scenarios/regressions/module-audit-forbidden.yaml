apiVersion: davit.dev/v1
kind: Scenario
name: an absent object is restored although the first look at it was forbidden
operator: {modules-dir: modules}
files:
  modules/010-alpha/templates/main.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: alpha}
    data:
      a: "{{ .Values.alpha.a }}"
      rest: "{{ .Values.global.g }} {{ .Values.alpha.nested.x }} {{ .Values.alpha.patched }}"
  modules/010-alpha/values.yaml: "alpha: {a: static, nested: {x: static, z: static}}\n"
  modules/values.yaml: |
    global: {g: static}
    alphaEnabled: true
steps:
  - fault: {verb: get, error: forbidden}
  - delete: configmap/alpha
  - wait: 5m
  - expect:
      objects: [{object: configmap/alpha}]
