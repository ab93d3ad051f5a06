configVersion: v1
kubernetes:
  - name: value
    kind: ConfigMap
    namespace: &home {nameSelector: {matchNames: [a, a-b]}}
    jqFilter: .data.k
  - {name: none, kind: ConfigMap, namespace: *home, keepFullObjectsInMemory: false, jqFilter: empty}
  - {name: several, kind: ConfigMap, namespace: *home, keepFullObjectsInMemory: false, jqFilter: '.data.k, .metadata.name'}
  - name: built
    kind: ConfigMap
    namespace: *home
    keepFullObjectsInMemory: false
    jqFilter: '{z: .data, a: (.data.k | length / 3), text: (.data | tojson), env: $ENV, web: (.metadata.labels.tier == "web")}'
  - {name: whole, kind: Herd, apiVersion: example.com/v1}
  - {name: numbers, kind: Herd, keepFullObjectsInMemory: false, jqFilter: '.spec | [., .count + 1, .count / 8, .share * 1e-7, "\(.count)"]'}
