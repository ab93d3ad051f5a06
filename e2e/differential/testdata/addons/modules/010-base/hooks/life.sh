#!/usr/bin/env bash
bindings='onStartup: 1, beforeHelm: 20, afterHelm: 1'
source "$RECORD"
if [[ $binding == onStartup ]]; then
	add /base/internal/started true >"$VALUES_JSON_PATCH_PATH"
fi
