apiVersion: davit.dev/v1
kind: Scenario
name: a malformed ConfigMap that is deleted to be made anew does not count as empty
compat: addon-operator
files:
  modules/values.yaml: |-
    webEnabled: true
    web: {v: default}
  modules/web/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {v: "{{ .Values.web.v }}"}}
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {web: 'v: mine'}
steps:
  - {operator: stop}
  - patch:
      object: configmap/addon-operator
      data: {webEnabled: 'yes'}
  - {operator: start}
  - {wait: 1m}
  - {delete: configmap/addon-operator}
  - {wait: 1s}
  - apply:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: addon-operator}
      data: {web: 'v: mine'}
  - expect:
      releases:
        web: {revision: 1}
