#!/usr/bin/env bash
# Enters each new payment under its name and adds the entries up. Once the ledger shows it, marks it as booked.
# Safe to repeat: entering a payment again changes nothing, and no patch relies on the one before it.
set -euo pipefail
if [[ ${1-} == --config ]]; then
  cat <<'CONFIG'
configVersion: v1
kubernetes:
  - name: payments
    group: books
    kind: ConfigMap
    labelSelector: {matchLabels: {payment: new}}
    executeHookOnEvent: [Added]
    jqFilter: '{name: .metadata.name, amount: .data.amount}'
  - name: ledger
    group: books
    kind: ConfigMap
    nameSelector: {matchNames: [ledger]}
    jqFilter: .data
CONFIG
  exit
fi
jq -c '.[-1].snapshots | .ledger[0].filterResult as $ledger | .payments[].filterResult
  | if $ledger["entry.\(.name)"] then
      {operation: "MergePatch", kind: "ConfigMap", namespace: "default", name,
       mergePatch: {metadata: {labels: {payment: "booked"}}}}
    else
      {operation: "JQPatch", kind: "ConfigMap", namespace: "default", name: "ledger",
       jqFilter: ".data[\"entry.\(.name)\"] = \"\(.amount)\" | .data.total = (.data | del(.total) | map(tonumber) | add | tostring)"}
    end' "$BINDING_CONTEXT_PATH" >"$KUBERNETES_PATCH_PATH"
