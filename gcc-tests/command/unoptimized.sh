# shellcheck shell=bash
# sprof check fails a build whose hot code no pass optimized.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
build shapes shapes
sprof record -o profile ./shapes plain

verdict() {
  build built shapes -fplugin-arg-sprof-profile=profile "${@:3}" && exits "$1" "$2" sprof check profile built
}
echo '#pragma GCC optimize("O0")' >pragma.h
check "-O2 passes" verdict 0 '^$'
check "-O0 fails" verdict 1 'compiled at -O0 or -Og' -O0
check "-Og fails" verdict 1 'compiled at -O0 or -Og' -Og
check "-O0 with -flto fails" verdict 1 'compiled at -O0 or -Og' -O0 -flto
check "a pragma fails" verdict 1 'optimize pragma' -include pragma.h
