apiVersion: davit.dev/v1
kind: Scenario
name: taking over from quarks-statefulset restarts no pod
compat: quarks-statefulset
deny: [{resource: statefulsets, verbs: [patch, delete]}, {resource: pods, verbs: [patch]}]
given:
  - manifests/monitored.yaml
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {level: info}}
  - {apiVersion: v1, kind: Secret, metadata: {name: db-v1, labels: {quarks.cloudfoundry.org/secret-kind: versionedSecret, quarks.cloudfoundry.org/secret-version: "1"}}, stringData: {password: pw-db-1}}
  - {apiVersion: v1, kind: Secret, metadata: {name: db-v2, labels: {quarks.cloudfoundry.org/secret-kind: versionedSecret, quarks.cloudfoundry.org/secret-version: "2"}}, stringData: {password: pw-db-2}}
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: web}
    spec:
      zones: [a]
      updateOnConfigChange: true
      template:
        spec:
          replicas: 2
          ordinals: {start: 5} # too new for quarks-statefulset, as is the next
          minReadySeconds: 30
          template:
            spec:
              containers:
                - name: main
                  image: web
                  envFrom: &from [{configMapRef: {name: app}}, {secretRef: {name: db-v1}}]
                  readinessProbe: &probe {httpGet: {port: 80}}
                  resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}] # too new for quarks-statefulset
              volumes: [{name: db, secret: {secretName: db-v1}}]
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: web-z0
      labels: &labels {quarks.cloudfoundry.org/az-index: "0", quarks.cloudfoundry.org/az-name: a, quarks.cloudfoundry.org/quarks-statefulset-name: web-z0}
      annotations: {quarks.cloudfoundry.org/version: "7", quarks.cloudfoundry.org/zones: '["a"]', quarks.cloudfoundry.org/canary-rollout-enabled: "true", quarks.cloudfoundry.org/canary-rollout: Done}
      ownerReferences: &owner [{apiVersion: quarks.cloudfoundry.org/v1alpha1, kind: QuarksStatefulSet, name: web, controller: true}]
    spec:
      replicas: 2
      selector: {matchLabels: *labels}
      template:
        metadata: {labels: *labels, annotations: {quarks.cloudfoundry.org/zones: '["a"]', quarks.cloudfoundry.org/canary-rollout-enabled: "true"}}
        spec:
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms: [{matchExpressions: [{key: failure-domain.beta.kubernetes.io/zone, operator: In, values: [a]}]}]
          containers:
            - name: main
              image: web
              envFrom: *from
              readinessProbe: *probe
              env:
                - {name: KUBE_AZ, value: a}
                - {name: BOSH_AZ, value: a}
                - {name: CF_OPERATOR_AZ, value: a}
                - {name: AZ_INDEX, value: "1"}
                - {name: REPLICAS, value: "2"}
          volumes: [{name: db, secret: {secretName: db-v2}}]
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: web-z1, annotations: {quarks.cloudfoundry.org/version: "6"}, ownerReferences: *owner}
    spec: &other
      selector: {matchLabels: {app: other}}
      template: {metadata: {labels: {app: other}}, spec: {containers: [{name: main, image: web}]}}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: web-z2, annotations: {quarks.cloudfoundry.org/version: seven}, ownerReferences: *owner}
    spec: *other
x-query: &terms .spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms | length
steps:
  - wait: 1h
  - expect:
      rollouts: {statefulset/web-z0: 0}
      replaced: {statefulset/web-z0: []}
      counts: {statefulset/*: 3}
      objects:
        - {object: statefulset/web-z0, metadata: {annotations: {quarks.cloudfoundry.org/version: "7"}}}
        - {object: pod/web-z0-1, metadata: {labels: {quarks.cloudfoundry.org/pod-ordinal: "1"}}}
        - {object: qsts/web, status: {ready: true, version: 7}}
      events:
        - {object: qsts/web, reason: StatefulSetAdopted, count: 1}
        - {object: qsts/web, reason: SurplusStatefulSet, count: 2}
        - {object: qsts/web, reason: FieldsDeferred, message: "ordinals (until ordinals.start is edited); the pod's fields", count: 1}
        - {object: qsts/web, reason: FieldsDeferred, message: minReadySeconds, count: 1}
  - name: the corrections wait for a change of the pod template
    patch: {object: qsts/web, spec: {template: {metadata: {labels: {team: shop}}}}}
  - expect:
      rollouts: {statefulset/web-z0: 0}
      objects: [{object: statefulset/web-z0, spec: {minReadySeconds: 30, ordinals: null}}]
      jq: [{object: statefulset/web-z0, query: *terms, equals: 1}]
  - patch: {object: configmap/app, data: {level: debug}}
  - expect:
      replaced: {statefulset/web-z0: [web-z0-1, web-z0-0]}
      objects: [{object: statefulset/web-z0, metadata: {annotations: {quarks.cloudfoundry.org/version: "9"}}}]
      jq: [{object: statefulset/web-z0, query: *terms, equals: 2}]
