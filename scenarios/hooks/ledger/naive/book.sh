#!/usr/bin/env bash
# Adds each new payment to the total, and then marks it as booked.
# NOT SAFE TO REPEAT: after a crash between the two patches the payment is still new, and is added again.
# And if the first patch fails, the second is still made, so the payment is lost.
set -euo pipefail
if [[ ${1-} == --config ]]; then
  cat <<'CONFIG'
configVersion: v1
kubernetes:
  - name: payments
    kind: ConfigMap
    labelSelector: {matchLabels: {payment: new}}
    executeHookOnEvent: [Added]
    jqFilter: '{name: .metadata.name, amount: .data.amount}'
CONFIG
  exit
fi
jq -c '.[] | (.objects // [.])[].filterResult
  | {operation: "JQPatch", kind: "ConfigMap", namespace: "default", name: "ledger",
     jqFilter: ".data.total |= (tonumber + \(.amount) | tostring)"},
    {operation: "MergePatch", kind: "ConfigMap", namespace: "default", name,
     mergePatch: {metadata: {labels: {payment: "booked"}}}}' "$BINDING_CONTEXT_PATH" >"$KUBERNETES_PATCH_PATH"
