apiVersion: davit.dev/v1
kind: Scenario
name: an edited field is reported, repaired or ignored as asked, and the fields of others stay
operator: {modules-dir: modules, restart: false}
files:
  modules/values.yaml: "{watchedEnabled: true, mendedEnabled: true, freeEnabled: true}"
  modules/mended/davit.yaml: "{apiVersion: davit.dev/v1, kind: Module, drift: repair}"
  modules/free/davit.yaml: "{apiVersion: davit.dev/v1, kind: Module, drift: ignore}"
  modules/watched/templates/app.yaml: &app |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: {{ .Release.Name }}}
    spec:
      selector: {matchLabels: {app: {{ .Release.Name }}}}
      template:
        metadata: {labels: {app: {{ .Release.Name }}}}
        spec:
          hostNetwork: false
          containers: [{name: main, image: "app:1", resources: {limits: {cpu: 1000m}}}]
    ---
    {apiVersion: v1, kind: Secret, metadata: {name: {{ .Release.Name }}}, stringData: {token: from-the-chart}}
  modules/mended/templates/app.yaml: *app
  modules/free/templates/app.yaml: *app
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}}
steps:
  - patch: {object: deployment/mended, spec: {replicas: 3, template: {spec: {containers: [{name: proxy, image: proxy}]}}}}
  - wait: 10m
  - name: what the server normalises and what others add is no drift
    expect: {logs: {fields: {reason: Drifted}, count: 0}, releases: {mended: {revision: 1}}}

  - patch: {object: deployment/watched, spec: &edit {template: {spec: {containers: [{name: main, image: "app:2"}]}}}}
  - patch: {object: deployment/mended, spec: *edit}
  - patch: {object: deployment/free, spec: *edit}
  - patch: {object: secret/watched, stringData: {token: by-hand}}
  - name: it is reported at once, by field
    expect:
      logs:
        - {fields: {reason: Drifted}, message: "module watched in spec.template.spec.containers[name=main].image"}
        - {fields: {reason: Drifted}, message: module watched in data.token}
        - {fields: {reason: Drifted}, message: module free, count: 0}
      metrics: {'davit_addon_module_drifted_fields{module="watched"}': 2, 'davit_addon_module_drifted_fields{module="mended"}': 1}
  - wait: 10m
  - expect:
      releases: {watched: {revision: 1}, mended: {revision: 2}, free: {revision: 1}}
      objects:
        - {object: deployment/watched, spec: *edit}
        - {object: deployment/free, spec: *edit}
        - {object: deployment/mended, spec: {replicas: 3, template: {spec: {containers: [{name: main, image: "app:1"}, {name: proxy}]}}}}
      metrics: {'davit_addon_module_drifted_fields{module="mended"}': 0, davit_addon_module_drift_repairs_total: 1}

  - patch: {object: secret/watched, stringData: {token: from-the-chart}}
  - name: a field that is put back by hand no longer counts
    expect: {metrics: {'davit_addon_module_drifted_fields{module="watched"}': 1}}
