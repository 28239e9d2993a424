# Under -flto the steps run in the link, and obey the arguments that each file was compiled with.
# shellcheck shell=bash source=/dev/null disable=SC2046,SC2086
source "$SPROF_SOURCE/gcc-tests/lib/project.sh"
needs valgrind

# write_unit NAME CALLEE: a function with a hot call into the C library.
write_unit() {
  cat >"$1.c" <<END
#include <string.h>
static char *volatile text = "text";
__attribute__((noinline)) int $1(void) {
  size_t sum = 0;
  for (int i = 0; i < 5000; i++)
    sum += $2(text, text);
  return sum == 1;
}
END
}
write_unit one strspn
write_unit two strcspn
echo 'int one(void), two(void); int main(void) { return one() + two(); }' >main.c
"$GCC" -O2 $(sprof flags) main.c one.c two.c -o app
sprof record --exact -o app.sprof -- ./app
flags="-O2 -flto $(sprof flags app.sprof)"
# What libtool keeps of them.
kept=$(grep -oE -- '(-specs|-fprofile-dir)=[^ ]*' <<<"$flags")
argument=-fplugin-arg-sprof

# bypassed 'FUNCTION...' ONE'S_FLAGS TWO'S_FLAGS LINK_FLAGS: just these are called without the PLT.
bypassed() {
  "$GCC" $flags -c main.c && "$GCC" $flags $2 -c one.c && "$GCC" $flags $3 -c two.c &&
    "$GCC" -O2 -flto $4 main.o one.o two.o -o app && ./app &&
    [[ $(readelf -rW app | sed -n 's/.*GLOB_DAT.* \(strc\?spn\).*/\1/p' | sort | xargs) == "$1" ]]
}

off=$argument-disable=plt
check "without arguments" bypassed 'strcspn strspn' '' '' "$kept"
for partition in one max none; do
  link="$kept -flto-partition=$partition"
  check "partition $partition: disable= for all files" bypassed '' $off $off "$link"
  check "partition $partition: for one file" bypassed strcspn $off '' "$link"
done
check "for the link alone" bypassed '' '' '' "$flags $off"
check "given twice, it adds up" bypassed strcspn "$off $argument-disable=cmov" '' "$kept"
check "also with the link's own" bypassed strspn '' $off "$flags $argument-disable=cmov"

# links_alike FLAGS: the program is the same whether the link is given them or not, and they matter.
links_alike() {
  "$GCC" $flags -c main.c one.c two.c && "$GCC" $flags main.o one.o two.o -o default &&
    "$GCC" $flags $1 -c main.c one.c two.c && "$GCC" $flags $1 main.o one.o two.o -o given &&
    "$GCC" -O2 -flto $kept main.o one.o two.o -o dropped &&
    cmp given dropped && ! cmp default dropped
}
check "small-code" links_alike $argument-small-code

dumps() { compgen -G "app*.sprof-$1"; }
bypassed 'strcspn strspn' $argument-dump '' "$kept"
check "dump reaches a step on the call graph" dumps inline
rm app*.sprof-*
bypassed 'strcspn strspn' "$argument-dump $argument-disable=inline" '' "$kept"
check "and so does disable=" fails dumps inline
check "while other steps run" dumps plt
