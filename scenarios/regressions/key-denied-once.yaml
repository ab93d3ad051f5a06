apiVersion: davit.dev/v1
kind: Scenario
name: one denial of the digest key loses no change
backend: memory
compat: reloader
operator: {auto-reload-all: true}
given: [../fleet/manifests/mail.yaml]
steps:
  - operator: stop
  - patch: {object: secret/smtp, stringData: {password: second}}
  - fault: {verb: get, resource: secrets, error: forbidden}
  - operator: start
  - wait: 1h
  - expect: {restarts: {deployment/mail: 1}}
