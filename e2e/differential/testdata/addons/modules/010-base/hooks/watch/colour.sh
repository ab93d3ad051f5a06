#!/usr/bin/env bash
bindings='beforeHelm: 10,
  kubernetes: [{name: input, kind: ConfigMap, nameSelector: {matchNames: [for-base]}, jqFilter: .data, keepFullObjectsInMemory: false, includeSnapshotsFrom: [input], queue: side}]'
source "$RECORD"
add /base/internal/colour "$(input colour)" >"$VALUES_JSON_PATCH_PATH"
if [[ $binding == input && $(input token) != null ]]; then
	add /base/token "$(input token)" >"$CONFIG_VALUES_JSON_PATCH_PATH"
fi
