configVersion: v1
kubernetes:
  - {name: names, kind: ConfigMap, nameSelector: {matchNames: [one, three]}}
  - {name: labels, kind: ConfigMap, labelSelector: {matchLabels: {tier: web}}}
  - name: expressions
    kind: ConfigMap
    labelSelector:
      matchExpressions:
        - {key: tier, operator: In, values: [web, db]}
        - {key: tier, operator: Exists}
        - {key: stage, operator: NotIn, values: [old]}
        - {key: hidden, operator: DoesNotExist}
  - name: fields
    kind: ConfigMap
    fieldSelector:
      matchExpressions:
        - {field: metadata.namespace, operator: Equals, value: a}
        - {field: metadata.name, operator: "!=", value: one}
  - {name: type, kind: Secret, fieldSelector: {matchExpressions: [{field: type, operator: "==", value: example.com/token}]}}
  - {name: by-label, kind: ConfigMap, namespace: {labelSelector: {matchLabels: {watched: "yes"}}}}
  - name: both
    kind: ConfigMap
    namespace: {labelSelector: {matchLabels: {watched: "yes"}}, nameSelector: {matchNames: [a]}}
    nameSelector: {matchNames: [late]}
