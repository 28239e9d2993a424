# shellcheck shell=bash source=/dev/null disable=SC2086
# Sourced by the tests of compiler caches, which define `through_cache COMMAND...` and `hit`: whether
# the last command was answered from the cache.
source "$SPROF_SOURCE/gcc-tests/lib/project.sh"
enter_project project
record_project first.sprof 7
record_project second.sprof 1
mkdir tool && cp -r "$SPROF_BUILD"/sprof{,.so,.specs,-gcc} tool
cp first.sprof app.sprof
echo 'name 3foo 3bar' >rules
# As in a configured build, the flags are printed once while the files change.
export PRINTED MAP_ONLY TYPED="-fplugin=$PWD/tool/sprof.so -fauto-profile=app.sprof"
PRINTED=$(tool/sprof flags app.sprof --remap rules)
MAP_ONLY=$(tool/sprof flags)

# gives hit|miss COMMAND: the cache gives the object that the compiler does, in that way.
gives() {
  local outcome=miss
  through_cache $2 -O2 -c tally.c -o cached.o && $2 -O2 -c tally.c -o direct.o &&
    cmp cached.o direct.o || return
  ! hit || outcome=hit
  [[ $outcome == "$1" ]]
}

# follows_profile TITLE COMMAND
follows_profile() {
  cp first.sprof app.sprof
  check "$1: first profile" gives miss "$2"
  cp second.sprof app.sprof
  check "$1: second profile" gives miss "$2"
  cp first.sprof app.sprof
  check "$1: first again, from the cache" gives hit "$2"
}

# follows_plugin TITLE COMMAND
follows_plugin() {
  check "$1: one build of the plugin" gives miss "$2"
  check "$1: the same, from the cache" gives hit "$2"
  echo >>tool/sprof.so
  check "$1: another build" gives miss "$2"
}

# follows_everything TITLE FLAGS
follows_everything() {
  follows_profile "$1" "$GCC $2 $PRINTED"
  echo 'name 3baz 3qux' >>rules
  check "$1: new rules" gives miss "$GCC $2 $PRINTED"
  check "$1: a new argument" gives miss "$GCC $2 $PRINTED -fplugin-arg-sprof-small-code"
  follows_profile "$1, C++ with -fauto-profile" "$GXX $2 $TYPED"
  follows_plugin "$1" "$GCC $2 $MAP_ONLY"
}
