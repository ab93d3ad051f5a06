#!/usr/bin/env bash
# Converts a Timer from hours in v1, by minutes in v2, to seconds in v3.
set -euo pipefail
if [[ ${1:-} == --config ]]; then
  cat <<YAML
configVersion: v1
kubernetesCustomResourceConversion:
- name: up
  crdName: timers.webhooks.example.com
  conversions: [{fromVersion: v1, toVersion: v2}, {fromVersion: v2, toVersion: webhooks.example.com/v3}]
YAML
  exit
fi

jq '.[0] | (.toVersion | split("/") | last) as $to | .review.request.objects
  | if any(.spec.length < 0) then {failedMessage: "a timer cannot run backwards"}
    else {convertedObjects: map(.apiVersion = "webhooks.example.com/\($to)" | .spec.length *= 60)} end' \
  "$BINDING_CONTEXT_PATH" >"$CONVERSION_RESPONSE_PATH"
