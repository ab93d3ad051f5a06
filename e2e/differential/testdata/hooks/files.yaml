configVersion: v1
kubernetes:
  - {name: orders, kind: ConfigMap, namespace: {nameSelector: {matchNames: [orders]}}, jqFilter: .data, allowFailure: true, queue: clock}
