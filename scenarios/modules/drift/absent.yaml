apiVersion: davit.dev/v1
kind: Scenario
name: an object that is deleted or loses its label comes back with the next revision, and at most once a period
operator: {modules-dir: modules, restart: false}
files:
  modules/web/templates/app.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}"
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {webEnabled: "true"}}
steps:
  - wait: 1m
  - delete: service/web
  - wait: 5s
  - expect:
      objects: &restored {object: service/web, metadata: {labels: {heritage: addon-operator}}}
      releases: {web: {history: [superseded, deployed]}}
      logs: {fields: {reason: ObjectAbsent}, count: 1}

  - patch: {object: service/web, metadata: {labels: {heritage: null}}}
  - wait: 269s
  - expect: {releases: {web: {revision: 2}}}
  - wait: 1s
  - expect: {objects: *restored, releases: {web: {revision: 3}}}

  - name: someone's own helm upgrade is cut short
    release: {name: web, revision: 4, status: pending-upgrade}
  - wait: 330s
  - expect: {releases: {web: {revision: 4, status: deployed}}}
