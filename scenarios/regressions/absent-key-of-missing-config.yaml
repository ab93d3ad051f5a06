apiVersion: davit.dev/v1
kind: Scenario
name: the record remembers an absent subPath while its config is missing
given:
  - {apiVersion: v1, kind: Secret, metadata: {name: c1}}
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: w2, annotations: {davit.dev/restart: "true"}}
      spec:
        selector: {matchLabels: {app: w2}}
        template:
          metadata: {labels: {app: w2}}
          spec:
            containers: [{name: main, image: 'app:1'}]
            initContainers:
              - {name: setup, image: 'app:1', volumeMounts: [{name: ref0, mountPath: /ref0, subPath: b}]}
            volumes: [{name: ref0, secret: {secretName: c1}}]
  - delete: secret/c1
  - operator: start
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: c1}, stringData: {b: v4}}
  - wait: 1m
  - expect: {restarts: {deployment/w2: 1}, current: [deployment/w2]}
