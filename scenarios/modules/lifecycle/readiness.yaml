apiVersion: davit.dev/v1
kind: Scenario
name: readiness and schedules wait for the first converge, and an idle month changes nothing
operator: {modules-dir: modules, global-hooks-dir: global, restart: false}
files:
  global/tick.sh: &early |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, schedule: [{crontab: "1-3 0 1 1 *"}]}'
  modules/web/hooks/tick.sh: *early
  modules/web/hooks/slow.sh: |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, beforeHelm: 1}'
  modules/web/templates/app.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}"
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {webEnabled: "true"}}
steps:
  - hook: {path: web/hooks/slow.sh, takes: 150s}
  - operator: start
  - wait: 149s
  - expect:
      metrics: {davit_ready: 0}
      modules: {web: Running}
  - wait: 1s
  - name: the ticks of the first two minutes are not made up for
    expect:
      metrics: {davit_ready: 1}
      modules: {web: Ready}
      hookRuns: {global/tick.sh: 0, web/hooks/tick.sh: 0}
  - wait: 30s
  - expect: {hookOrder: [global/tick.sh, web/hooks/tick.sh]}
  - wait: 30d
  - expect:
      hookOrder: []
      writes: 0
      metrics: {davit_ready: 1}
      releases: {web: {revision: 1, status: deployed}}
