#!/usr/bin/env bash
if [[ ${1-} == --config ]]; then
  [[ ${PWD##*/} == tree && -z ${BINDING_CONTEXT_PATH+set} ]] || exit 1
  jq . # Its input is empty, and does not block.
  echo 'noise on stderr does no harm' >&2
  echo '{configVersion: v1, onStartup: 1}'
elif [[ $ADMISSION_RESPONSE_PATH == "$VALIDATING_RESPONSE_PATH" ]]; then
  echo "runs in ${PWD##*/} with $# arguments and one response file"
fi
