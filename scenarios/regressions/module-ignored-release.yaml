apiVersion: davit.dev/v1
kind: Scenario
name: a module leaves the ignored release alone
compat: addon-operator
files:
  modules/web/templates/c.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {v: "{{ .Values.web.v }}"}}
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {webEnabled: 'true'}
  - release:
      name: web
      objects:
        - apiVersion: v1
          kind: ConfigMap
          metadata: {name: theirs}
steps:
  - patch:
      object: configmap/addon-operator
      data: {webEnabled: 'false'}
  - expect:
      releases:
        web: {status: deployed}
operator: {helm-ignore-release: web}
