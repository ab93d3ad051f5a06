apiVersion: davit.dev/v1
kind: Scenario
name: a crash or an outage in the middle of a release leaves nothing pending
operator: {modules-dir: app, restart: false}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {web: "tag: 1"}}
steps:
  - fault: {verb: create, resource: secret, error: crash-after}
  - patch: {object: configmap/addon-operator, data: {webEnabled: "true"}}
  - name: right after the first record
    expect: {releases: {web: {history: [pending-install]}}, absent: configmap/web}
  - operator: start
  - expect: {releases: {web: {history: [deployed]}}}

  - fault: {verb: patch, resource: deployment, error: crash-before}
  - patch: {object: configmap/addon-operator, data: {web: "tag: 2"}}
  - name: between two objects
    expect:
      releases: {web: {history: [deployed, pending-upgrade]}}
      objects: {object: configmap/web, data: {tag: "2"}}
      rollouts: {deployment/web: 0}
  - operator: start
  - expect:
      releases: {web: {history: [superseded, deployed]}}
      rollouts: {deployment/web: 1}

  - fault: {verb: patch, resource: deployment, delay: 10s}
  - patch: {object: configmap/addon-operator, data: {web: "tag: 3"}}
  - fault: {error: unavailable, for: 30s}
  - wait: 20s
  - name: the API goes away after the pending record
    expect:
      releases: {web: {revision: 3, status: pending-upgrade}}
      modules: {web: Failing}
  - settle: 2m
  - expect:
      releases: {web: {revision: 3, status: deployed}}
      modules: {web: Ready}
      rollouts: {deployment/web: 2}

  - fault: {verb: delete, resource: deployment, error: crash-after}
  - patch: {object: configmap/addon-operator, data: {webEnabled: "false"}}
  - name: half way through an uninstall
    expect: {releases: {web: {status: uninstalling}}, objects: {object: configmap/web}}
  - operator: start
  - settle: 1m
  - expect: {releases: {web: null}, absent: [configmap/web, deployment/web]}
