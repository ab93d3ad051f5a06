apiVersion: davit.dev/v1
kind: Scenario
name: a changed config rolls the pods once, through a canary
given:
  - manifests/monitored.yaml
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {level: info, unread: "1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: files}, binaryData: {logo: AAAA}}
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: web}
    spec:
      updateOnConfigChange: true
      template:
        metadata: {annotations: {davit.dev/restart: "true"}}
        spec:
          replicas: 2
          template:
            spec:
              containers:
                - name: main
                  image: "web:1"
                  env: [{name: LEVEL, valueFrom: {configMapKeyRef: {name: app, key: level}}}]
                  envFrom: [{secretRef: {name: late, optional: true}}]
                  volumeMounts: [{name: files, mountPath: /files}]
              volumes: [{name: files, projected: {sources: [{configMap: {name: files}}]}}]
steps:
  - wait: 10s
  - expect:
      canary: {statefulset/web: [CanaryUpscale 0, Done 0]}
      objects: [{object: statefulset/web, spec: {template: {metadata: {annotations: {davit.dev/config-trigger: null}}}}}]
      explain: {qsts/web: ["follows configmap/app env:level"], statefulset/web: [its QuarksStatefulSet rolls it]}
  - patch: {object: configmap/app, metadata: {labels: {team: shop}}, data: {unread: "2"}}
  - wait: 1m
  - expect: {writes: 0}
  - patch: {object: configmap/app, data: {level: debug}}
  - wait: 1m
  - expect:
      canary: {statefulset/web: [Pending 2, Canary 1, Rollout 0, Done 0]}
      replaced: {statefulset/web: [web-1, web-0]}
      objects: [{object: statefulset/web, metadata: {annotations: {quarks.cloudfoundry.org/version: "2"}}}]
      events: [{object: qsts/web, reason: StatefulSetUpdated, message: configmap/app changed}]
  - patch: {object: configmap/files, binaryData: {logo: BBBB}}
  - name: a Secret that appears during downtime is a change
    operator: stop
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: late}, stringData: {TOKEN: first-token}}
  - operator: start
  - expect: {rollouts: {statefulset/web: 3}, current: [statefulset/web]}
  - name: a config that goes and comes back is none
    delete: configmap/app
  - wait: 1m
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {level: debug}}
  - name: nor is a lost key
    operator: stop
  - delete: secret/davit-digest-key
  - operator: start
  - wait: 1m
  - expect:
      rollouts: {statefulset/web: 3}
      objects: [{object: statefulset/web, metadata: {annotations: {quarks.cloudfoundry.org/version: "4"}}}]
  - name: a slow key changes no status
    operator: stop
  - fault: {verb: get, object: secret/davit-digest-key, delay: 1s, times: 2}
  - operator: start
  - wait: 1m
  - expect: {writes: 0}
  - name: handing the StatefulSet to the restart job and back restarts nothing
    patch: {object: qsts/web, spec: {updateOnConfigChange: false}}
  - wait: 1m
  - patch: {object: qsts/web, spec: {updateOnConfigChange: true}}
  - patch: {object: configmap/app, data: {level: error}}
  - patch: {object: qsts/web, spec: {updateOnConfigChange: false}}
  - wait: 1m
  - name: without either, nothing follows them
    patch: {object: qsts/web, spec: {updateOnConfigChange: false, template: {metadata: null}}}
  - patch: {object: configmap/app, data: {level: warn}}
  - wait: 1m
  - expect:
      restarts: {statefulset/web: 0}
      rollouts: {statefulset/web: 4}
      objects: [{object: statefulset/web, metadata: {annotations: {davit.dev/config-digests: null, davit.dev/restart: null}}}]
