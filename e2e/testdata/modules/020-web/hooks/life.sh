#!/bin/sh
[ "$1" = --config ] && exec echo '{configVersion: v1, onStartup: 1, beforeHelm: 1, afterHelm: 1, afterDeleteHelm: 1}'
binding=$(cut -d '"' -f 4 "$BINDING_CONTEXT_PATH")
echo "$binding" >>"$SCRATCH/journal"
[ -e "$SCRATCH/fail" ] && exit 1
[ "$binding" = onStartup ] && echo '{"op": "add", "path": "/web/tag", "value": "found"}' >"$VALUES_JSON_PATCH_PATH"
exit 0
