# Lets one pod of cache.yaml be down at a time.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: cache}
spec:
  selector: {matchLabels: {app: cache}}
  maxUnavailable: 1
