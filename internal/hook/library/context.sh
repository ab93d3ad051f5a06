# Functions that read binding contexts. Each starts one jq, or two for context::jq on a context of over 1 MB.

# context::global::jq ARGS runs jq over the array of all contexts.
context::global::jq() {
  jq "$@" <"${BINDING_CONTEXT_PATH:?is set by the operator; try the hook with davit test}"
}

# context::jq ARGS runs jq over the current context.
context::jq() {
  local index=${BINDING_CONTEXT_CURRENT_INDEX:-0}
  if [[ -n ${_hook_context-} && ${_hook_context_key-} == "$index ${BINDING_CONTEXT_PATH-}" ]]; then
    # A jq that reads no input must not fail the pipeline.
    { printf '%s\n' "$_hook_context" 2>/dev/null || true; } | jq "$@"
  else
    context::global::jq -c --argjson index "$index" '.[$index]' | jq "$@"
  fi
}

# context::get [--required] PATH prints a value raw, or null if it is missing.
context::get() {
  if [[ ${1-} == --required ]]; then
    context::_lookup "${2-}" -r 'if .found then .value else "the binding context has no \($path), which is required\n" | halt_error(1) end'
  else
    context::_lookup "${1-}" -r .value
  fi
}

# These say nothing, and have the status 0 if what they ask is so.
context::has() { context::_lookup "${1-}" -e .found >/dev/null; }
context::is_true() { context::_lookup "${1-}" -e '.value == true' >/dev/null; }
context::is_false() { context::_lookup "${1-}" -e '.value == false' >/dev/null; }
context::is_null() { context::_lookup "${1-}" -e '.value == null' >/dev/null; }

# context::_lookup PATH OPTION FILTER gives FILTER {found, value}. PATH is data to jq, and never code.
context::_lookup() {
  local walk='
    reduce ($path | scan("\"([^\"]*)\"|\u0027([^\u0027]*)\u0027|([^.\\[\\]]+)") | add) as $part ({found: true, value: .};
      .value
      | (if type == "array" and ($part | test("^[0-9]+$")) then $part | tonumber elif type == "object" then $part else null end) as $key
      | if $key != null and has($key) then {found: true, value: .[$key]} else {found: false, value: null} end)'
  local index=${BINDING_CONTEXT_CURRENT_INDEX:-0}
  if [[ -n ${_hook_context-} ]]; then
    context::jq "$2" --arg path "$1" "$walk | $3"
  else
    context::global::jq "$2" --arg path "$1" --argjson index "$index" ".[\$index] | $walk | $3"
  fi
}
