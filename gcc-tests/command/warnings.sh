#!/bin/bash
# A profile adds no warning, and takes none away that the compile would give without it.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs valgrind

cp "$INPUTS/warnings.c" app.c
strict=(-O2 -Wall -Wextra -Winline -Wsuggest-attribute=cold -Wno-unused-function)
read -ra map < <(sprof flags)
"$GCC" "${strict[@]}" -Werror "${map[@]}" app.c -o app
sprof record --exact -o profile -- ./app
read -ra use < <(sprof flags profile)

silent() {
  local said
  said=$("$@" 2>&1) && echo "$said" && [[ -z $said ]]
}
inlines() { "$GCC" -O2 "${use[@]}" -fopt-info -c app.c 2>&1 | grep -i 'inlin.* fetch.* into main' >/dev/null; }
check "the call that hides an unset variable is inlined" inlines
check "no new warning" silent "$GCC" "${strict[@]}" -Werror "${use[@]}" app.c -o app
check "nor under -pipe" silent "$GCC" "${strict[@]}" -Werror -pipe "${use[@]}" app.c -o app
check "nor under -flto" silent "$GCC" "${strict[@]}" -Werror -flto "${use[@]}" app.c -o app
check "nor from standard input" silent "$GCC" "${strict[@]}" -Werror "${use[@]}" -xc - -o app <app.c
check "nor with -fauto-profile" silent "$GCC" "${strict[@]}" -Werror "${map[@]}" -fauto-profile=profile -c app.c

"$GCC" "${strict[@]}" -DMISTAKE -c app.c 2>plain
"$GCC" "${strict[@]}" -DMISTAKE "${use[@]}" -MD -fstack-usage -c app.c 2>profiled
check "a real mistake is warned of" grep -q 'warning: .*forgotten.*uninitialized' plain
check "and only that with a profile" diff <(grep warning: plain) <(grep warning: profiled)
check "the dependency file still names the profile" grep -q profile app.d
check "the object is the optimized one" sprof check profile app.o
check "-Werror still stops at it" \
  exits 1 'error: .*forgotten' "$GCC" "${strict[@]}" -Werror -DMISTAKE "${use[@]}" -c app.c
