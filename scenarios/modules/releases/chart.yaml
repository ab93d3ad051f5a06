apiVersion: davit.dev/v1
kind: Scenario
name: a chart can look at the cluster, change only its own hook, and break, and is upgraded only when it must be
operator: {modules-dir: modules, restart: false}
files:
  modules/web/templates/app.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data:
      zone: {{ dig "data" "zone" "unknown" (lookup "v1" "ConfigMap" .Release.Namespace "site") }}
      level: {{ required "set web.level" .Values.web.level }}
  modules/web/templates/hook.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: schema, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}}
    data: {version: "{{ .Values.web.schema }}"}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: site}, data: {zone: north}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {webEnabled: "true", web: "{level: info, schema: 1}"}}
steps:
  - wait: 1m
  - operator: crash
  - operator: start
  - wait: 1m
  - name: what lookup has found is no drift, after a restart either
    expect:
      objects: {object: configmap/web, data: {zone: north}}
      releases: {web: {revision: 1}}
      logs: {fields: {reason: Drifted}, count: 0}

  - patch: {object: configmap/addon-operator, data: {web: "{level: info, schema: 2}"}}
  - expect: {releases: {web: {revision: 2}}, objects: {object: configmap/schema, data: {version: "2"}}}

  - patch: {object: configmap/addon-operator, data: {web: "{schema: 2}"}}
  - wait: 1m
  - name: a template that fails is named, and makes no revision
    expect:
      modules: {web: {state: Failing, why: "templates/app.yaml:6:12: set web.level"}}
      releases: {web: {revision: 2, status: deployed}}
  - patch: {object: configmap/addon-operator, data: {web: "{level: info, schema: 2}"}}
  - settle: 1m
  - expect: {modules: {web: Ready}, releases: {web: {revision: 2}}}
