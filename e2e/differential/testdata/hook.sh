#!/usr/bin/env bash
# Every hook is a copy of this file, with its config beside it.
set -euo pipefail
if [[ ${1-} == --config ]]; then
	exec cat "$0.yaml"
fi
if [[ ${0##*/} == files ]]; then
	jq -r '.[].filterResult.patch // empty | gsub("OWN"; env.OWN_NAMESPACE)' "$BINDING_CONTEXT_PATH" >"$KUBERNETES_PATCH_PATH"
	jq -r '.[].filterResult.metrics // empty' "$BINDING_CONTEXT_PATH" >"$METRICS_PATH"
fi
cat "$BINDING_CONTEXT_PATH" >>"$JOURNALS/${0##*/}"
