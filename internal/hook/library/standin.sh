# davit names this file in BASH_ENV on a machine that has no /shell_lib.sh, and puts its own copy beside it.
#
# A function named source would make all that a sourced file declares local. So there is one only for the
# moment of a command that names the library, which a DEBUG trap sees coming. functrace lets the trap see
# into sourced files. It is off at other times, since it would also hand RETURN traps down to callees.

_davit_library=${BASH_SOURCE[0]%/*}/shell_lib.sh

_davit_source() {
  unset -f source .
  if [[ $1 == /shell_lib.sh || $1 == //shell_lib.sh ]]; then set -- "$_davit_library"; fi
  builtin source "$@"
}

if [[ -r ${DAVIT_OUTER_BASH_ENV-} ]]; then source "$DAVIT_OUTER_BASH_ENV"; fi

# The trap is one line, so that it does not shift the line numbers in messages. Closing stderr keeps it out of set -x.
trap '{ case $BASH_COMMAND in '\
'"source "*shell_lib.sh* | ". "*shell_lib.sh*) source() { _davit_source "$@"; }; .() { _davit_source "$@"; } ;; '\
'"source "* | ". "*) if [[ ! -o functrace ]]; then set -T; _davit_tracing=1; fi ;; '\
'*) if [[ -n ${_davit_tracing-} && ${#BASH_SOURCE[@]} -le 1 ]]; then set +T; _davit_tracing=; fi ;; '\
'esac; } 2>&-' DEBUG
