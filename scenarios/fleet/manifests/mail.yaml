# A Deployment that has opted in, with a Secret that no other workload reads.
apiVersion: v1
kind: Secret
metadata: {name: smtp}
stringData: {password: first}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: mail, annotations: {davit.dev/restart: "true"}}
spec:
  selector: {matchLabels: {app: mail}}
  template:
    metadata: {labels: {app: mail}}
    spec: {containers: [{name: main, image: "mail:1", envFrom: [secretRef: {name: smtp}]}]}
