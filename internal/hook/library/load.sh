# Adds each *.sh in a folder, and in those below it, to _library_parts.
library::_find() {
  local entry
  shopt -u failglob
  for entry in "$1"/*; do
    if [[ -d $entry && ! -L $entry ]]; then
      library::_find "$entry"
    elif [[ $entry == *.sh && -f $entry ]]; then
      _library_parts+=("$entry")
    fi
  done
  shopt -s failglob
}

# The parts are sourced outside any function, where what they declare is global.
_library_parts=()
_library_part=${BASH_SOURCE[0]-}
[[ $_library_part == */* ]] || _library_part=./$_library_part
library::_find "${_library_part%/*}/frameworks/shell"
for _library_part in "${_library_parts[@]}"; do
  # shellcheck source=/dev/null
  source "$_library_part"
done
unset _library_part _library_parts
