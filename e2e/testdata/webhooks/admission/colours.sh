#!/usr/bin/env bash
# Admits a ConfigMap only in a colour that the ConfigMap "palette" has, and labels it with the replica that was asked.
set -euo pipefail
if [[ ${1:-} == --config ]]; then
  scope="
  namespace: {labelSelector: {matchLabels: {kubernetes.io/metadata.name: $NAMESPACE}}}
  labelSelector: {matchExpressions: [{key: colour, operator: Exists}]}
  rules: [{apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]"
  cat <<YAML
configVersion: v1
kubernetes:
- name: palette
  kind: ConfigMap
  nameSelector: {matchNames: [palette]}
  namespace: {nameSelector: {matchNames: [$NAMESPACE]}}
  jqFilter: .data
  executeHookOnSynchronization: false
kubernetesValidating:
- name: colours.example.com
  includeSnapshotsFrom: [palette]$scope
kubernetesMutating:
- name: stamp.example.com$scope
YAML
  exit
fi

case $(jq -r '.[0].type' "$BINDING_CONTEXT_PATH") in
Validating)
  jq '.[0] | .review.request.object.metadata.labels.colour as $colour
    | if $colour == "crash" then error("on purpose") else . end
    | {allowed: any(.snapshots.palette[].filterResult; has($colour)), message: "\($colour) is not in the palette"}' \
    "$BINDING_CONTEXT_PATH" >"$VALIDATING_RESPONSE_PATH" ;;
Mutating)
  jq -n '{allowed: true, patch: [{op: "add", path: "/metadata/labels/seen-by", value: env.REPLICA}] | @base64}' >"$ADMISSION_RESPONSE_PATH" ;;
Event) # This write waits for both webhooks above.
  jq '{operation: "CreateIfNotExists", object: {apiVersion: "v1", kind: "ConfigMap",
    metadata: {namespace: env.NAMESPACE, name: "sample", labels: {colour: "red"}}}}' "$BINDING_CONTEXT_PATH" >"$KUBERNETES_PATCH_PATH" ;;
esac
