#!/usr/bin/env bash
# Enters each new payment under its name, adds the entries up, and then marks it as booked.
# Safe to repeat: entering a payment again changes nothing.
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
     jqFilter: ".data[\"entry.\(.name)\"] = \"\(.amount)\" | .data.total = (.data | del(.total) | map(tonumber) | add | tostring)"},
    {operation: "MergePatch", kind: "ConfigMap", namespace: "default", name,
     mergePatch: {metadata: {labels: {payment: "booked"}}}}' "$BINDING_CONTEXT_PATH" >"$KUBERNETES_PATCH_PATH"
