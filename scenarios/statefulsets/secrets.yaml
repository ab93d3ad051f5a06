apiVersion: davit.dev/v1
kind: Scenario
name: references follow the latest version of a Secret, at once or at the next edit
given:
  - manifests/monitored.yaml
  - {apiVersion: v1, kind: Secret, metadata: {name: db-v1, labels: {quarks.cloudfoundry.org/secret-kind: versionedSecret, quarks.cloudfoundry.org/secret-version: "1"}}, stringData: {password: pw-db-1}}
  - {apiVersion: v1, kind: Secret, metadata: {name: db-v9, labels: {quarks.cloudfoundry.org/secret-kind: versionedSecret, quarks.cloudfoundry.org/secret-version: "9"}}, stringData: {password: pw-db-9}}
  - {apiVersion: v1, kind: Secret, metadata: {name: db-v10, labels: {quarks.cloudfoundry.org/secret-kind: versionedSecret, quarks.cloudfoundry.org/secret-version: "10"}}, stringData: {password: pw-db-10}}
  - {apiVersion: v1, kind: Secret, metadata: {name: db-extra-v20, labels: {quarks.cloudfoundry.org/secret-kind: versionedSecret, quarks.cloudfoundry.org/secret-version: "20"}}, stringData: {password: pw-db-extra-20}}
  - {apiVersion: v1, kind: Secret, metadata: {name: tls-v1}, stringData: {key: first-key}}
  - {apiVersion: v1, kind: Secret, metadata: {name: tls-v2, labels: {quarks.cloudfoundry.org/secret-kind: versionedSecret, quarks.cloudfoundry.org/secret-version: "2"}}, stringData: {password: pw-tls-2}}
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: web}
    spec:
      updateOnConfigChange: true
      template: &template
        spec:
          template:
            spec:
              containers:
                - name: main
                  image: "web:1"
                  env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: db-v2, key: password}}}]
                  volumeMounts: [{name: db, mountPath: /db}, {name: tls, mountPath: /tls}]
              volumes:
                - {name: db, secret: {secretName: db-v1}}
                - {name: tls, secret: {secretName: tls-v1}}
                - {name: extra, secret: {secretName: absent, optional: true}}
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: still}
    spec: {template: *template}
x-query: &names '[.. | objects | .secretName // .secretKeyRef.name // empty]'
steps:
  - wait: 10s
  - expect:
      jq:
        - {object: statefulset/*, query: *names, equals: [db-v10, db-v10, tls-v1, absent]}
        - {object: qsts/web, query: *names, equals: [db-v2, db-v1, tls-v1, absent]}
      explain: {qsts/web: [secret/db-v10 stands for secret/db-v1]}
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: db-v11, labels: {quarks.cloudfoundry.org/secret-kind: versionedSecret, quarks.cloudfoundry.org/secret-version: "11"}}, stringData: {password: pw-db-11}}
  - operator: crash
  - operator: start
  - wait: 1m
  - expect:
      rollouts: {statefulset/web: 1, statefulset/still: 0}
      jq: [{object: statefulset/web, query: *names, equals: [db-v11, db-v11, tls-v1, absent]}]
  - name: an edit takes the latest version, though the watch has yet to show it
    watch: {resource: secrets, lag: 20s}
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: db-v12, labels: {quarks.cloudfoundry.org/secret-kind: versionedSecret, quarks.cloudfoundry.org/secret-version: "12"}}, stringData: {password: pw-db-12}}
  - patch: {object: qsts/*, metadata: {labels: {team: shop}}}
  - expect:
      jq: [{object: statefulset/*, query: *names, equals: [db-v12, db-v12, tls-v1, absent]}]
  - name: pruning rolls nothing
    delete: [secret/db-v1, secret/db-v9, secret/db-v10]
  - wait: 1m
  - expect: {rollouts: {statefulset/web: 2, statefulset/still: 1}}
  - name: nor does the loss of the version in use, until pods must start
    delete: secret/db-v12
  - wait: 1m
  - expect: {rollouts: {statefulset/web: 2}}
  - patch: {object: secret/tls-v1, stringData: {key: second-key}}
  - wait: 1m
  - expect:
      jq: [{object: statefulset/web, query: *names, equals: [db-v11, db-v11, tls-v1, absent]}]
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: db-v13, labels: {quarks.cloudfoundry.org/secret-kind: versionedSecret, quarks.cloudfoundry.org/secret-version: "13"}}, stringData: {password: pw-db-13}}
  - patch: {object: secret/db-v13, metadata: {labels: {quarks.cloudfoundry.org/secret-version: thirteen}}}
  - wait: 1m
  - expect:
      objects: [{object: qsts/web, status: {conditions: [{type: Applied, status: "False", reason: IncrementVersionError}]}}]
      events: [{object: qsts/web, reason: IncrementVersionError, message: db-v13, count: 1}]
---
apiVersion: davit.dev/v1
kind: Scenario
name: a missing Secret holds the first build back
given:
  - manifests/monitored.yaml
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: web}
    spec:
      template:
        spec:
          template:
            spec:
              containers: [{name: main, image: "web:1"}]
              volumes: [{name: tls, secret: {secretName: tls}}]
steps:
  - wait: 1h
  - expect:
      absent: [statefulset/web]
      objects: [{object: qsts/web, status: {lastReconcile: null, conditions: [{type: Applied, status: "False", reason: SecretMissing}]}}]
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: tls}, stringData: {key: first-key}}
  - wait: 10s
  - expect: {objects: [{object: qsts/web, status: {ready: true}}]}
