apiVersion: davit.dev/v1
kind: Scenario
name: the files in crds that count are applied before the chart that uses them, and outlast it
operator: {modules-dir: modules, restart: false}
files:
  modules/web/crds/a.yaml: |
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Widget, plural: widgets}
      versions:
        - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
  modules/web/crds/doc-a.yaml: &passed-over |
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: gadgets.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Gadget, plural: gadgets}
      versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
  modules/web/crds/_b.yaml: *passed-over
  modules/web/crds/c.yml: *passed-over
  modules/web/templates/app.yaml: |
    {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {known: {{ .Capabilities.APIVersions.Has "example.com/v1/Widget" }}}}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {webEnabled: "true"}}
steps:
  - expect:
      hookOrder: [crd: widgets.example.com, deploy: web]
      objects:
        - {object: customresourcedefinition/widgets.example.com, metadata: {labels: {heritage: addon-operator}}}
        - {object: widget/w, spec: {known: true}}
      absent: customresourcedefinition/gadgets.example.com
  - patch: {object: configmap/addon-operator, data: {webEnabled: "false"}}
  - expect:
      releases: {web: null}
      absent: widget/w
      objects: {object: customresourcedefinition/widgets.example.com}
