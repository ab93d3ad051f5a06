# The ConfigMap of the acceptance cases.
{apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: shop}, data: {mode: fast}}
