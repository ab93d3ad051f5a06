apiVersion: davit.dev/v1
kind: Scenario
name: a CRD that lacks the stored version fails its module, and says what to do
compat: addon-operator
files: {modules/values.yaml: 'webEnabled: true', modules/web/crds/a.yaml: '{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
    "metadata": {"name": "widgets.example.com"}, "spec": {"group": "example.com", "scope": "Namespaced", "names": {"plural": "widgets", "kind": "Widget"},
    "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}}]}}'}
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {}
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {plural: widgets, kind: Widget}
      versions:
        - name: v1alpha1
          served: true
          storage: true
          schema:
            openAPIV3Schema: {type: object}
steps:
  - expect:
      modules:
        web: {state: Failing, why: 'keep that version, with storage: false'}
