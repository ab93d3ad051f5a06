#!/usr/bin/env bash
if [[ ${1-} == --config ]]; then
	exec echo '{"onStartup": 1, "beforeHelm": 1, "afterHelm": 1, "afterDeleteHelm": 1}'
fi
source "$RECORD"
