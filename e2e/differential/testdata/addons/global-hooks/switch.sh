#!/usr/bin/env bash
bindings='kubernetes: [{name: input, kind: ConfigMap, nameSelector: {matchNames: [for-switch]}, jqFilter: .data, keepFullObjectsInMemory: false, includeSnapshotsFrom: [input]}]'
source "$RECORD"
add /dynamicEnabled "$(input wanted | jq fromjson)" >"$VALUES_JSON_PATCH_PATH"
