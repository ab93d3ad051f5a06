#!/usr/bin/env bash
bindings='onStartup: 2'
source "$RECORD"
add /global/found '{"nodes": 3, "ratio": 0.5, "text": "<a&b> é"}' >"$VALUES_JSON_PATCH_PATH"
