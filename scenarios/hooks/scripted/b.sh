#!/usr/bin/env bash
# Takes its config and its body from the scenario's env. With no config it is never due.
set -euo pipefail
if [[ ${1-} == --config ]]; then
  echo "${B_CONFIG:-{configVersion: v1, schedule: [{crontab: 0 0 30 2 *\}]\}}"
else
  eval "${B_RUN-}"
fi
