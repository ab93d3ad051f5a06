apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: a}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: a-b, labels: {watched: "yes"}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: c}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: orders}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: of-davit}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: of-peer}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: a, name: one, labels: {tier: web}}, data: {k: "1"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: a, name: two, labels: {tier: db}}, binaryData: {b: AP8=}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: a-b, name: one}, data: {k: "2"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: c, name: early}, data: {k: "3"}}
  - {apiVersion: v1, kind: Secret, metadata: {namespace: a, name: token}, type: example.com/token, stringData: {k: v}}
  - {apiVersion: example.com/v1, kind: Herd, metadata: {namespace: a, name: cows}, spec: {count: 3, share: 0.25}}
