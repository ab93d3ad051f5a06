apiVersion: davit.dev/v1
kind: Scenario
name: a nightly hook reports for a month, and misses the night on which the operator is down
operator: {hooks-dir: nightly}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: acme, labels: {tenant: "true"}}}
steps:
  - wait: 2h29m59s
  - expect: {hookRuns: {report.sh: 0}, absent: configmap/report}
  - wait: 1s
  - expect:
      contexts:
        report.sh:
          - {binding: nightly, type: Schedule, snapshots: {tenants: [{object: {metadata: {name: acme}}}]}}
      objects: {object: configmap/report, data: {tenants: "1"}}
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: initech, labels: {tenant: "true"}}}
  - wait: 14d
  - operator: stop
  - wait: 1d
  - operator: start
  - patch: {object: configmap/acme, metadata: {labels: {tenant: null}}}
  - wait: 15d
  - expect:
      hookRuns: {report.sh: 30}
      logs:
        - {hook: report.sh, message: counted 2 tenant(s), count: 14}
        - {hook: report.sh, message: counted 1 tenant(s), count: 16}
