#!/usr/bin/env bash
# Each night, writes how many ConfigMaps are labelled as tenants into configmap/report.
set -euo pipefail
if [[ ${1-} == --config ]]; then
  cat <<'CONFIG'
configVersion: v1
kubernetes:
  - name: tenants
    kind: ConfigMap
    labelSelector: {matchLabels: {tenant: "true"}}
    executeHookOnEvent: []
    executeHookOnSynchronization: false
schedule:
  - {name: nightly, crontab: "30 2 * * *", includeSnapshotsFrom: [tenants]}
CONFIG
  exit
fi
tenants=$(jq '.[-1].snapshots.tenants | length' "$BINDING_CONTEXT_PATH")
echo "counted $tenants tenant(s)"
cat >"$KUBERNETES_PATCH_PATH" <<PATCH
operation: CreateOrUpdate
object: {apiVersion: v1, kind: ConfigMap, metadata: {name: report, namespace: default}, data: {tenants: "$tenants"}}
PATCH
