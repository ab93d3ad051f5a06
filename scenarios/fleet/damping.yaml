# --restart-max-per-hour.
apiVersion: davit.dev/v1
kind: Scenario
name: a flapping config is damped, across a crash too, and its last value is applied
operator: {restart-max-per-hour: 2}
given: [manifests/shop.yaml, manifests/mail.yaml]
steps:
  - patch: {object: configmap/app, data: {level: "1"}}
  - wait: 10m
  - patch: {object: configmap/app, data: {level: "2"}}
  - wait: 10m
  - patch: {object: configmap/app, data: {level: "3"}}
  - wait: 10m
  - patch: {object: configmap/app, data: {level: "4"}}
  - patch: {object: secret/smtp, stringData: {password: second}}
  - wait: 10m
  - expect:
      restarts: {deployment/api: 2, deployment/web: 2, deployment/mail: 1}
      events: [{object: deployment/web, reason: RestartDamped, message: configmap/app, count: 1}]
      metrics: {'davit_restart_held{reason="rate"}': 2}
  - operator: crash
  - operator: start
  - patch: {object: configmap/app, data: {level: "5"}}
  - wait: 20m4s
  - expect:
      restarts: {deployment/web: 2}
      events: [{object: deployment/web, reason: RestartDamped, count: 1}]
  - name: the first restart is an hour old
    wait: 1s
  - expect: {restarts: {deployment/api: 3, deployment/web: 3}, current: deployment/*}

  - name: a damped change that is undone needs no restart
    patch: {object: configmap/app, data: {level: "6"}}
  - wait: 1m
  - patch: {object: configmap/app, data: {level: "5"}}
  - wait: 2h
  - expect: {restarts: {deployment/web: 3}}
