# `davit test` passes this, and `davit fuzz` finds a crash or fault after which a payment is booked twice, or never.
apiVersion: davit.dev/v1
kind: Scenario
name: a hook that is not safe to repeat books payments, while nothing goes wrong
operator: {hooks-dir: naive, restart: false}
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: ledger}, data: {total: "0"}}
steps:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: first, labels: {payment: new}}, data: {amount: "30"}}
  - wait: 10s
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: second, labels: {payment: new}}, data: {amount: "12"}}
  - settle: 1m
  - expect:
      objects:
        - {object: configmap/ledger, data: {total: "42"}}
        - {object: configmap/second, metadata: {labels: {payment: booked}}}
