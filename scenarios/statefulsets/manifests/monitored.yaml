apiVersion: v1
kind: Namespace
metadata:
  name: default
  labels: {quarks.cloudfoundry.org/monitored: default}
