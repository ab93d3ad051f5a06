apiVersion: davit.dev/v1
kind: Scenario
name: each zone gets its names, labels, variables and affinity
given:
  - manifests/monitored.yaml
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: plain}
    spec:
      template:
        metadata: {name: ignored, labels: {app: plain}, annotations: {quarks.cloudfoundry.org/canary-rollout-enabled: "false"}}
        spec:
          replicas: 2
          minReadySeconds: 5
          selector: {matchLabels: {app: discarded}}
          template:
            spec:
              initContainers: [{name: sidecar, image: "proxy:1", restartPolicy: Always}]
              containers: [{name: main, image: "web:1", env: [{name: MODE, value: fast}]}]
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: web}
    spec:
      zones: [a, b]
      template:
        spec:
          replicas: 2
          template:
            spec:
              containers:
                - name: main
                  image: "web:1"
                  env: [{name: AZ_INDEX, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: MODE, value: fast}]
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: racked}
    spec:
      zones: [a]
      zoneNodeLabel: rack
      template:
        spec:
          template:
            spec:
              containers: [{name: main, image: "web:1"}]
              affinity:
                nodeAffinity:
                  requiredDuringSchedulingIgnoredDuringExecution:
                    nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: In, values: [ssd]}]}]
x-queries:
  - &terms .spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms | map(.matchExpressions)
  - &variables '.spec.template.spec | (.initContainers // []) + .containers | map(.env | map(.name + "=" + .value) | join(" "))'
steps:
  - wait: 10s
  - expect:
      counts: {statefulset/*: 4}
      objects:
        - object: statefulset/plain
          metadata: {labels: {app: plain}, annotations: {quarks.cloudfoundry.org/canary-rollout-enabled: "true", quarks.cloudfoundry.org/zones: null}}
          spec: {minReadySeconds: 5, template: {spec: {affinity: null, initContainers: [{name: sidecar, restartPolicy: Always}]}}}
        - {object: statefulset/web-z0, spec: {replicas: 2}}
        - object: statefulset/web-z1
          metadata:
            labels: &labels {quarks.cloudfoundry.org/az-index: "1", quarks.cloudfoundry.org/az-name: b, quarks.cloudfoundry.org/quarks-statefulset-name: web-z1}
            annotations: {quarks.cloudfoundry.org/zones: '["a","b"]', quarks.cloudfoundry.org/version: "1"}
          spec:
            replicas: 2
            template: {metadata: {labels: *labels, annotations: {quarks.cloudfoundry.org/zones: '["a","b"]', quarks.cloudfoundry.org/version: null}}}
        - {object: statefulset/racked-z0, spec: {replicas: 1}}
        - {object: pod/web-z1-1, metadata: {labels: {quarks.cloudfoundry.org/pod-ordinal: "1"}}}
      jq:
        - {object: statefulset/plain, query: .spec.selector, equals: {matchLabels: {quarks.cloudfoundry.org/az-index: "0", quarks.cloudfoundry.org/quarks-statefulset-name: plain}}}
        - {object: statefulset/web-z1, query: .spec.selector, equals: {matchLabels: *labels}}
        - object: statefulset/plain
          query: *variables
          equals: [KUBE_AZ= BOSH_AZ= CF_OPERATOR_AZ= AZ_INDEX=1 REPLICAS=2, MODE=fast KUBE_AZ= BOSH_AZ= CF_OPERATOR_AZ= AZ_INDEX=1 REPLICAS=2]
        - {object: statefulset/web-z1, query: *variables, equals: [AZ_INDEX=2 MODE=fast KUBE_AZ=b BOSH_AZ=b CF_OPERATOR_AZ=b REPLICAS=2]}
        - object: statefulset/racked-z0
          query: *terms
          equals: [[{key: disk, operator: In, values: [ssd]}, {key: rack, operator: In, values: [a]}]]
        - object: statefulset/web-z0
          query: *terms
          equals:
            - [{key: failure-domain.beta.kubernetes.io/zone, operator: In, values: [a]}]
            - [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]
  - name: ready goes both ways, over all zones
    pods: {object: pod/web-z1-1, ready: false}
  - expect:
      objects: [{object: qsts/web, status: {ready: false, conditions: [{type: Ready, status: "False", message: not all pods are ready in web-z1}]}}]
  - pods: {object: pod/web-z1-1, ready: true}
  - expect:
      objects: [{object: qsts/web, status: {ready: true}}]
  - name: admission gives an ordinal only to a pod with both labels
    apply:
      - apiVersion: v1
        kind: Pod
        metadata: {name: other-z1-12, labels: {statefulset.kubernetes.io/pod-name: other-z1-12, quarks.cloudfoundry.org/quarks-statefulset-name: other-z1}}
        spec: {containers: [{name: main, image: "web:1"}]}
      - apiVersion: v1
        kind: Pod
        metadata: {name: other-z1-13, labels: {statefulset.kubernetes.io/pod-name: other-z1-13}}
        spec: {containers: [{name: main, image: "web:1"}]}
  - expect:
      writes: 0
      objects:
        - {object: pod/other-z1-12, metadata: {labels: {quarks.cloudfoundry.org/pod-ordinal: "12"}}}
        - {object: pod/other-z1-13, metadata: {labels: {quarks.cloudfoundry.org/pod-ordinal: null}}}
---
apiVersion: davit.dev/v1
kind: Scenario
name: a zone that is removed goes once the others are ready, and its claims stay
given:
  - manifests/monitored.yaml
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: web}
    spec:
      template:
        spec:
          template: {spec: {containers: [{name: main, image: "web:1"}]}}
          volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
steps:
  - wait: 10s
  - pods: {object: qsts/web, startup: 20s}
  - patch: {object: qsts/web, spec: {zones: [a, b, c]}}
  - wait: 19s
  - expect:
      counts: {statefulset/*: 4}
      explain: {qsts/web: ["web: surplus"]}
  - wait: 1s
  - expect:
      absent: [statefulset/web]
      objects: [{object: statefulset/web-z2, metadata: {annotations: {quarks.cloudfoundry.org/version: "2"}}}]
      events: [{object: qsts/web, reason: StatefulSetDeleted, count: 1}]
  - name: the claims stay even if the StatefulSet owns them
    patch: {object: qsts/web, spec: {template: {spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete}}}}}
  - patch: {object: qsts/web, spec: {zones: [a, b]}}
  - wait: 1m
  - expect:
      absent: [statefulset/web-z2, pod/web-z2-0]
      counts: {persistentvolumeclaim/*: 4}
  - name: a deleted zone comes back at its sibling's version
    delete: statefulset/web-z1
  - expect:
      objects:
        - {object: statefulset/web-z0, metadata: {annotations: {quarks.cloudfoundry.org/version: "4"}}}
        - {object: statefulset/web-z1, metadata: {annotations: {quarks.cloudfoundry.org/version: "4"}}}
  - name: new claim templates are only reported
    patch: {object: qsts/web, spec: {template: {spec: {volumeClaimTemplates: []}}}}
  - expect:
      objects: [{object: statefulset/web-z0, metadata: {annotations: {quarks.cloudfoundry.org/version: "4"}}}]
      events: [{object: qsts/web, reason: VolumeClaimTemplatesWarning, count: 1}]
