# shellcheck shell=bash
# Sourced by the command tests. Each starts in an empty folder, with the built sprof on its PATH.
# A command that fails outside `check` ends the script, which counts as a failure.
set -euo pipefail
PATH=$SPROF_BUILD:$PATH
export GCC=${GCC:-gcc}
export GXX=${GCC%gcc*}g++${GCC##*gcc}
export GFORTRAN=${GCC%gcc*}gfortran${GCC##*gcc}
export INPUTS=$SPROF_SOURCE/gcc-tests/inputs
export SHARED=${SPROF_SHARED:-$SPROF_SOURCE/../shared}

# check DESCRIPTION COMMAND...
check() {
  # The command's output may end within a line, where a verdict would go unseen.
  if "${@:2}"; then printf '\nPASS: %s\n' "$1"; else printf '\nFAIL: %s\n' "$1"; fi
}

unsupported() { echo "UNSUPPORTED: $1"; }

# needs PROGRAM_OR_PATH...: ends the script as unsupported if one is missing.
needs() {
  local need
  for need; do
    if [[ ! -e $need ]] && ! command -v "$need" >/dev/null; then
      unsupported "needs $need"
      exit 0
    fi
  done
}

# exits STATUS PATTERN COMMAND...: it exits so, and its standard error matches the extended regexp.
exits() {
  local status=0 errors
  errors=$("${@:3}" 2>&1 >/dev/null) || status=$?
  echo "status $status: $errors"
  [[ $status == "$1" && $errors =~ $2 ]]
}

# lacks PATTERN COMMAND...: it succeeds and prints something, but no line matches the extended regexp.
lacks() {
  local output status=0
  output=$("${@:2}") && [[ -n $output ]] || return
  grep -E -- "$1" <<<"$output" || status=$?
  ((status == 1))
}

# same_text FILE FILE: their .text sections are equal, and not empty.
same_text() {
  objcopy -Obinary -j.text "$1" "$1.text" && objcopy -Obinary -j.text "$2" "$2.text" &&
    test -s "$1.text" && cmp "$1.text" "$2.text"
}

# json FILTER COMMAND...: jq's FILTER is true of what the command prints.
json() {
  needs jq
  local output
  output=$("${@:2}") || true
  [[ -n $output ]] && jq -e "$1" <<<"$output" >/dev/null && return
  echo "${output:0:2000}"
  return 1
}

# marked_lines SOURCE REMARK: of -fopt-info's lines on standard input, takes those with the remark, and
# prints the comments that end their lines of the source.
marked_lines() {
  local line
  sed -nE "s/.*${1##*/}:([0-9]+):.*$2.*/\\1/p" | sort -un |
    while read -r line; do sed -nE "${line}s|.*/\* (.*) \*/|\1|p" "$1"; done | xargs
}

# enter_namespaces OPTION...: starts the script again in new namespaces, as unshare's options name them.
enter_namespaces() {
  [[ -z ${SPROF_IN_NAMESPACES:-} ]] || return 0
  unshare --fork --mount "$@" true 2>/dev/null || needs "the right to make namespaces"
  SPROF_IN_NAMESPACES=1 exec unshare --fork --kill-child --mount "$@" bash "$0"
}
