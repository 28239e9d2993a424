#!/bin/bash
# Static functions of one name keep their own counts, even where bodies and paths are alike.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs valgrind

mkdir x y
cp "$INPUTS/namesakes/util.c" x
cp "$INPUTS/namesakes/util.c" y

# build HOW FLAG...: from the top folder, or from each unit's own as recursive make does.
build() {
  for unit in x y; do
    if [[ $1 == top ]]; then
      "$GCC" -O2 "${@:2}" -DRUN=${unit}_run -c $unit/util.c -o $unit/util.o 2>$unit.info
    else
      (cd $unit && "$GCC" -O2 "${@:2}" -DRUN=${unit}_run -c util.c) 2>$unit.info
    fi
  done
  "$GCC" -O2 "${@:2}" "$INPUTS/namesakes/main.c" x/util.o y/util.o -o program 2>/dev/null
}

for way in top recursive 'top -flto'; do
  read -ra how <<<"$way"
  read -ra flags < <(sprof flags)
  build "${how[@]}" "${flags[@]}"
  sprof record --exact -o profile -- ./program
  read -ra flags < <(sprof flags profile)
  build "${how[@]}" "${flags[@]}" -fopt-info
  check "$way: x has its own counts" grep 'step is hot: entered 10000 times' x.info
  check "$way: y has its own counts" grep 'step is hot: entered 4000 times' y.info
done
