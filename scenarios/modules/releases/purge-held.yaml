apiVersion: davit.dev/v1
kind: Scenario
name: nothing is purged while the ConfigMap is missing or malformed, and a purge that fails is tried again
operator: {modules-dir: modules, restart: false}
files:
  modules/web/templates/app.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}"
given:
  - release: {name: web, labels: {moduleChecksum: a}, objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}]}
  - release: {name: old, labels: {moduleChecksum: a}, objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: old}}]}
steps:
  - wait: 10m
  - expect:
      releases: {web: {history: [deployed]}, old: {history: [deployed]}}
      logs: {fields: {reason: PurgeHeld}, message: does not exist}

  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {webEnabled: "yes"}}
  - wait: 10m
  - expect: {releases: {web: {history: [deployed]}, old: {history: [deployed]}}}

  - fault: {verb: delete, object: configmap/old, error: unavailable}
  - patch: {object: configmap/addon-operator, data: {webEnabled: "true"}}
  - expect: {releases: {web: {revision: 2}, old: {status: uninstalling}}}
  - settle: 1m
  - expect: {releases: {old: null}, absent: configmap/old}

  - delete: configmap/addon-operator
  - wait: 10m
  - name: a ConfigMap that is deleted leaves its last flags in force
    expect: {enabled: [web], releases: {web: {revision: 2, status: deployed}}}
