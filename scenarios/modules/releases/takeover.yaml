apiVersion: davit.dev/v1
kind: Scenario
name: releases are taken over as they are, mended if they must be, and purged only if they are provably a module's
operator: {modules-dir: modules, helm-ignore-release: spared, restart: false}
files:
  modules/values.yaml: "{webEnabled: true, earlyEnabled: true, stuckEnabled: true, brokenEnabled: true, manualEnabled: true}"
  modules/web/templates/app.yaml: &app |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: {{ .Release.Name }}
    data: {level: info}
  modules/early/templates/app.yaml: *app
  modules/stuck/templates/app.yaml: *app
  modules/broken/templates/app.yaml: *app
  modules/manual/templates/app.yaml: *app
  modules/idle/templates/app.yaml: *app
  modules/idle/hooks/bye.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{"configVersion": "v1", "beforeDeleteHelm": 1, "afterDeleteHelm": 1}'
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}}
  # These two checksums are the ones that addon-operator records for the charts above.
  - release:
      name: web
      revision: 7
      labels: {moduleChecksum: fda29b8c3a4dc3c784aced23f9f37f2b}
      objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: web, labels: {heritage: addon-operator}}, data: {level: info}}]
  - release:
      name: early
      values: {_addonOperatorModuleChecksum: a2baa411b36051c74e1c4b30a0b661fa}
      objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: early, labels: {heritage: addon-operator}}, data: {level: info}}]
  - release: {name: stuck, revision: 2, labels: {moduleChecksum: a}}
  - release:
      name: stuck
      revision: 3
      status: pending-upgrade
      objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: half-done}}]
  - release: {name: broken, status: failed, labels: {moduleChecksum: a}}
  - release: {name: manual}
  - release: {name: old, labels: {moduleChecksum: a}, objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: old}}]}
  - release: {name: idle, labels: {moduleChecksum: a}}
  - release: {name: other, objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}]}
  - release: {name: spared, labels: {moduleChecksum: a}}
  - release: {name: theirs, labels: {moduleChecksum: a, davit.dev/owner: another-operator}}
steps:
  - settle: 1m
  - name: an equal checksum makes no revision, be it in a label or in the values
    expect: {releases: {web: {revision: 7, history: [deployed]}, early: {history: [deployed]}}}
  - name: a pending revision is replaced, with what it left and with no rollback
    expect: {releases: {stuck: {revision: 3, history: [superseded, deployed]}}, absent: configmap/half-done}
  - name: a failed release is upgraded, and so is one with no checksum
    expect: {releases: {broken: {history: [failed, deployed]}, manual: {history: [superseded, deployed]}}}
  - name: the releases of modules that are gone or off are purged, with no hooks
    expect:
      releases: {old: null, idle: null}
      absent: configmap/old
      hookRuns: {idle/hooks/bye.sh: 0}
  - wait: 1h
  - name: all others stay
    expect:
      releases: {other: {history: [deployed]}, spared: {history: [deployed]}, theirs: {history: [deployed]}}
      objects: {object: configmap/other}
      writes: 0
