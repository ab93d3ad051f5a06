#!/usr/bin/env bash
# Keeps a DNS record for each host of a Site, and removes those of hosts that have left its list.
set -euo pipefail
if [[ ${1-} == --config ]]; then
  echo '{configVersion: v1, kubernetes: [{name: sites, kind: Site, jqFilter: .spec.hosts, executeHookOnSynchronization: false}]}'
  exit
fi
jq -r '.[] | (.oldFilterResult // []) as $old | ("DELETE " + ($old - .filterResult)[]), ("UPSERT " + (.filterResult - $old)[])' "$BINDING_CONTEXT_PATH" |
  while read -r action host; do
    aws route53 change-record --zone "$ZONE" "$action" "$host"
  done
