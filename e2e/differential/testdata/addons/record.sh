# Every hook and enabled script starts by sourcing this, with its bindings in $bindings. It notes what the script was given.
set -euo pipefail
if [[ ${1-} == --config ]]; then
	echo "{configVersion: v1, $bindings}"
	exit
fi
context=$(<"${BINDING_CONTEXT_PATH:-/dev/null}")
printf '%s\t%s\t%s\t%s\n' "${0##*/addons/}" "$context" "$(<"$VALUES_PATH")" "$(<"$CONFIG_VALUES_PATH")" >>"$JOURNAL"
binding=$(jq -r '.[0].binding' <<<"$context")

# add PATH JSON writes one operation.
add() { echo "{\"op\": \"add\", \"path\": \"$1\", \"value\": $2}"; }

# input gives the JSON of a key of the ConfigMap that the hook's binding "input" follows.
input() { jq -c --arg key "$1" '.[-1].snapshots.input[0].filterResult[$key]' <<<"$context"; }
