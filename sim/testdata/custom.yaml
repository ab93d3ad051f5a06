apiVersion: davit.dev/v1
kind: Scenario
name: a custom object
given:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Widget, plural: widgets}
      versions:
        - name: v1
          served: true
          storage: true
          subresources: {status: {}}
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec: {type: object, properties: {size: {type: integer, maximum: 9}, color: {type: string, default: red}}}
                status: {type: object, properties: {lit: {type: boolean}}}
steps:
  - apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: 1}}
  - patch: {object: widget/a, spec: {size: 2}, status: {lit: true}}
  - patch: {object: widget/a, spec: {size: 10}}
    rejected: less than or equal to 9
  - expect:
      objects: [{object: widget/a, spec: {size: 2, color: red}, status: {lit: true}}]
  - delete: crd/widgets.example.com
  - expect: {absent: [widget/a]}
