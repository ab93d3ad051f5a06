#!/usr/bin/env bash
# Takes its config and its body from the scenario's env. With no config it never runs.
set -euo pipefail
idle='{configVersion: v1, kubernetes: [{kind: LimitRange, executeHookOnSynchronization: false}]}'
if [[ ${1-} == --config ]]; then
  echo "${C_CONFIG:-$idle}"
else
  eval "${C_RUN-}"
fi
