#!/usr/bin/env bash
bindings='onStartup: 1, beforeAll: 1, afterAll: 1,
  kubernetes: [{name: input, kind: ConfigMap, nameSelector: {matchNames: [for-global]}, jqFilter: .data, keepFullObjectsInMemory: false, includeSnapshotsFrom: [input]}]'
source "$RECORD"
if [[ $binding == input ]]; then
	add /global/zone "$(input zone)" >"$VALUES_JSON_PATCH_PATH"
fi
