apiVersion: davit.dev/v1
kind: Scenario
name: modules that declare what they need converge side by side
operator: {modules-dir: modules, restart: false}
files:
  modules/010-db/davit.yaml: &alone "{apiVersion: davit.dev/v1, kind: Module, dependsOn: []}"
  modules/020-dns/davit.yaml: *alone
  modules/005-web/davit.yaml: "{apiVersion: davit.dev/v1, kind: Module, dependsOn: [db]}"
  modules/010-db/hooks/work.sh: &work |
    #!/bin/sh
    [ "$1" != --config ] || echo '{configVersion: v1, beforeHelm: 1}'
  modules/020-dns/hooks/work.sh: *work
  modules/005-web/hooks/work.sh: *work
  # With no davit.yaml, it waits for all of a lower order.
  modules/030-last/hooks/work.sh: *work
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {webEnabled: "true"}}
steps:
  - expect:
      modules: {web: {state: Waiting, why: "waits for db, which is not enabled"}}
      hookOrder: []

  - hook: {path: db/hooks/work.sh, takes: 10s}
  - hook: {path: dns/hooks/work.sh, takes: 30s}
  - hook: {path: web/hooks/work.sh, takes: 10s}
  - patch: {object: configmap/addon-operator, data: {dbEnabled: "true", dnsEnabled: "true", lastEnabled: "true"}}
  - expect:
      hookOrder: [db/hooks/work.sh, dns/hooks/work.sh]
      modules: {db: Running, dns: Running, web: {state: Waiting, why: after db}, last: Waiting}
  - wait: 10s
  - name: a dependency outranks the order, and an unrelated module holds nothing up
    expect:
      hookOrder: [web/hooks/work.sh]
      modules: {db: Ready, dns: Running, web: Running}
  - wait: 19s
  - expect:
      hookOrder: []
      modules: {web: Ready, last: {state: Waiting, why: after dns}}
  - wait: 1s
  - expect:
      hookOrder: [last/hooks/work.sh]
      modules: {dns: Ready, last: Ready}
