#!/usr/bin/env bash
# davit's library for hooks in bash. It needs bash 4.4 and jq 1.6, or later ones.

set -o errexit -o errtrace -o nounset -o pipefail
shopt -s inherit_errexit failglob

# Says which command has failed, and through which calls it was reached.
backtrace() {
  local status=$? frame
  # A handler has given its own account by the time that hook::run sees it fail.
  if [[ ${FUNCNAME[1]-} == hook::run && ${_hook_subshell-} == "$BASH_SUBSHELL" ]]; then
    return
  fi
  {
    printf 'status %d from: %s\n' "$status" "${BASH_COMMAND%%$'\n'*}"
    for ((frame = 1; frame < ${#FUNCNAME[@]}; frame++)); do
      printf '  at %s (%s:%s)\n' "${FUNCNAME[frame]}" "${BASH_SOURCE[frame]-}" "${BASH_LINENO[frame - 1]}"
    done
  } >&2
}
trap backtrace ERR
