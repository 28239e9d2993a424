#!/bin/bash
# Listing and setting tuning constants. steps.sh shows what they do to the plugin's steps.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"

echo 'int main(void) { return 0; }' >main.c
printf 'main:300:5\n 0: 300\n' >profile
in_plugin() { "$GCC" -O2 -fplugin="$SPROF_BUILD/sprof.so" -fplugin-arg-sprof-param="$1" -c main.c -o out; }
in_command() { sprof --param "$1" convert profile -o out; }

# is_well_formed LIST: each parameter has a name of its own, a value within its bounds, and a description.
is_well_formed() {
  awk -F'[= ()]+' '
    NR % 2 { ok = /^[a-z0-9-]+\.[a-z0-9-]+=/ && $3 <= $2 && $2 <= $5 && !seen[$1]++ }
    NR % 2 == 0 { ok = /^    [^ ]/ }
    !ok { print; failed = 1 }
    END { exit failed || !NR || NR % 2 }' "$1"
}

# refuses STATUS PATTERN COMMAND...
refuses() { rm -f out && exits "$@" && [[ ! -e out ]]; }

for way in plugin command; do
  status=2
  [[ $way == command ]] || status=1
  in_$way help >$way.list
  check "$way: help lists the parameters" is_well_formed $way.list
  read -r name usual least most < <(sed -n '1s/[=()]\| to / /gp' $way.list)
  check "$way: the listed values can all be set" in_$way "$(grep -o '^[a-z][^ ]*' $way.list | paste -sd,)"
  check "$way: and so can the bounds" in_$way "$name=$least,$name=$most"
  check "$way: an unknown name" refuses $status "no parameter 'no.such'.*'help'" in_$way "$name=$usual,no.such=1"
  for value in '' many 1x nan 1e99 -1e99; do
    check "$way: the value '$value'" refuses $status "$name must be a number from .* to .*, not '$value'" \
      in_$way "$name=$value"
  done
  check "$way: no value" refuses $status "$name must be a number" in_$way "$name"
done
check "the plugin lists those of its steps" grep -q '^inline.max-growth=600 ' plugin.list
check "the command shows what has been set" grep -qF "$name=$most (" <(sprof --param "$name=$most" --param help)
