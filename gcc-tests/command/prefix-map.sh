#!/bin/bash
# Under a prefix map, an object says nothing of where the sources and the build folder lay.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs valgrind
top=$PWD

# compile PLACE OPTION FLAG...: leaves PLACE.o.
compile() {
  local source=$top/near/tree build=$top/near/tree/out
  [[ $1 == near ]] || source=$top/far/away/copy-2 build=$top/objects
  mkdir -p "$source" "$build"
  echo 'static __attribute__((noipa)) int odd(int i) { return i % 2 ? 3 : i; }' >"$source/odd.h"
  echo '#include "odd.h"
int main(void) { int sum = 0; for (int i = 0; i < 5000; i++) sum += odd(i); return !sum; }' \
    >"$source/app.c"
  [[ ${relative-} ]] && file=$(realpath --relative-to "$build" "$source/app.c") || file=$source/app.c
  (cd "$build" && "$GCC" -O2 -frandom-seed=1 "$2=$source=/src" "$2=$build=/build" "${@:3}" \
    -c "$file" -o app.o) && mv "$build/app.o" "$1.o"
}

same() { compile near "$@" && compile far "$@" && cmp near.o far.o; }

read -ra flags < <(sprof flags)
for option in -ffile-prefix-map -fdebug-prefix-map; do
  check "$option" same $option -g "${flags[@]}"
done
"$GCC" near.o -o program
sprof record --exact -o profile -- ./program
read -ra optimizing < <(sprof flags profile)
check "with a profile" same -ffile-prefix-map -g "${optimizing[@]}"
"$GCC" far.o -o program
check "which matches" json '.matched == 100' sprof check --json profile program
"$GCC" -O2 "${optimizing[@]}" far/away/copy-2/app.c -o program
check "also without the map" json '.matched == 100' sprof check --json profile program
if same -ffile-prefix-map -flto; then
  check "with -flto" same -ffile-prefix-map -flto "${flags[@]}"
  check "with -flto and a profile" same -ffile-prefix-map -flto "${optimizing[@]}"
else
  unsupported "this GCC's own link-time objects depend on the folder"
fi
relative=yes
check "with a relative path to the source" same -ffile-prefix-map "${flags[@]}"
