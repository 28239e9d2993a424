#!/bin/bash
# Counts follow the source into other units: those of unity builds, and those of C++ modules.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs valgrind

# part FOLDER NAME ROUNDS: a file whose static function NAME is entered so often.
part() {
  mkdir -p "$1"
  cat >"$1/part.c" <<C
extern int sink;
static __attribute__((noipa)) void $2(int i) { if (i % 3) sink++; }
void $1_run(void) { for (int i = 0; i < $3; i++) $2(i); }
C
}
part a step 7000
part b walk 5000
part c step 3000
echo 'int sink; void a_run(), b_run(), c_run(); int main() { a_run(), b_run(), c_run(); }' >main.c

# build PROFILE BATCH...: a batch is a file, or the folders whose files one unit includes.
build() {
  local flags sources=() batch folder
  read -ra flags < <(sprof flags ${1:+"$1"})
  for batch in "${@:2}"; do
    if [[ $batch == *.c ]]; then
      sources+=("$batch")
    else
      sources+=("unity_${#sources[@]}.c")
      for folder in $batch; do echo "#include \"$PWD/$folder/part.c\""; done >"${sources[-1]}"
    fi
  done
  "$GCC" -O2 "${flags[@]}" -fopt-info main.c "${sources[@]}" -o program 2>info
}

has_own_counts() {
  grep 'a/part.c.* step is hot: entered 7000 ' info && grep 'walk is hot: entered 5000 ' info &&
    grep 'c/part.c.* step is hot: entered 3000 ' info && ! grep 'has changed' info &&
    json '.matched == 100' sprof check --json "$1" program
}

build '' 'a b' c
sprof record --exact -o unity -- ./program
build '' {a,b,c}/part.c
sprof record --exact -o apart -- ./program
for profile in unity apart; do
  build $profile a 'b c'
  check "$profile, on other batches" has_own_counts $profile
  build $profile c 'b a'
  check "$profile, on batches that have changed places" has_own_counts $profile
  build $profile {a,b,c}/part.c
  check "$profile, on an ordinary build" has_own_counts $profile
done

part a fresh 7000
part new step 9
build unity 'a new' b c
check "a new file does not take the counts of its neighbour's namesake" lacks 'new/part.c.* step is' cat info

needs "$GXX"
cat >shelf.cc <<'C'
export module shelf;
export template <class T> T fold(T x) { return x % 5 ? x + 2 : x / 3; }
export inline int halve(int x) { return x % 7 ? x / 2 : x; }
export int plain(int x) { return x ^ 9; }
C
echo 'import shelf;
int main() { volatile int x; for (int i = 0; i < 6000; i++) x = plain(halve(fold(i))); }' >user.cc
with_modules() {
  local flags
  read -ra flags < <(sprof flags "$@")
  "$GXX" -std=c++20 -fmodules-ts -O2 -fno-inline "${flags[@]}" -fopt-info shelf.cc user.cc \
    -o program 2>info
}
with_modules
sprof record --exact -o modules -- ./program
with_modules modules
check "a module whose importer compiles its functions is unchanged" lacks 'has changed' cat info
for name in fold halve plain; do
  check "$name has its counts" grep "$name.* is hot: entered 6000 " info
done
