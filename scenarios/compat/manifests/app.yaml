# The ConfigMap that these scenarios share.
{apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: shop}, data: {mode: fast}}
