#!/usr/bin/env bash
if [[ ${1-} == --config ]]; then
  [[ ${PWD##*/} == tree && -z ${BINDING_CONTEXT_PATH+set} ]] || exit 1
  echo '{configVersion: v1, onStartup: 1}'
elif [[ $ADMISSION_RESPONSE_PATH == "$VALIDATING_RESPONSE_PATH" ]]; then
  echo "runs in ${PWD##*/} with $# arguments and one response file"
fi
