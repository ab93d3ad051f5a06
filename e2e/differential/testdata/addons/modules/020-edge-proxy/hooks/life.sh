#!/usr/bin/env bash
bindings='onStartup: 1, beforeHelm: 1, afterHelm: 1, beforeDeleteHelm: 1, afterDeleteHelm: 1'
source "$RECORD"
if [[ $binding == afterHelm ]]; then
	add /edgeProxy/seen '"once"' >"$VALUES_JSON_PATCH_PATH"
fi
