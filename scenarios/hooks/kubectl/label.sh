#!/usr/bin/env bash
# Gives each new team's namespace a ConfigMap and a label, with kubectl.
set -euo pipefail
if [[ ${1-} == --config ]]; then
  cat <<'CONFIG'
configVersion: v1
kubernetes:
  - kind: Namespace
    labelSelector: {matchExpressions: [{key: team, operator: Exists}]}
    executeHookOnSynchronization: false
    jqFilter: .metadata.labels.welcomed
CONFIG
  exit
fi
for name in $(jq -r '.[] | select(.filterResult == null) | .object.metadata.name' "$BINDING_CONTEXT_PATH"); do
  kubectl create configmap welcome --namespace "$name" --from-literal "team=$(kubectl get namespace "$name" -o 'jsonpath={.metadata.labels.team}')"
  kubectl label namespace "$name" welcomed=yes
done
