# sprof scrub: the flags that a package stores work without sprof and without the profile.
# shellcheck shell=bash source=/dev/null disable=SC2046,SC2086
source "$SPROF_SOURCE/gcc-tests/lib/project.sh"
enter_project project
record_project app.sprof 7
flags="$(sprof flags app.sprof) -fplugin-arg-sprof-disable=plt,cmov"
mkdir -p stage/deep

echo "Cflags: -O2 $flags -DLAST" >stage/deep/tally.pc
echo "CFLAGS=\"-O2 $flags\"" >stage/config
echo "CFLAGS = -g $flags" >stage/Makefile
# Python's sysconfig breaks a long string after any space; CMake and JSON keep lists.
for word in -O2 $flags; do printf "'%s '\n" $word; done >stage/pieces
echo "-O2 $flags" | tr ' ' ';' >stage/list
cat >config.c <<END
#include <stdio.h>
#include <stdlib.h>
// The linker stores each of the short strings as the end of a long one.
const char *strings[] = {"-O2 $flags", "cmov", "specs", $(printf '"%s",' $flags)};
int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++)
    puts(strings[atoi(argv[i])]);
}
END
"$GCC" -O2 config.c -o stage/tally-config
echo 'Pass -fplugin-arg-sprof-profile=FILE to GCC.' | tee manual >stage/manual
echo "$flags" | tee outside >before
ln -s "$PWD/outside" stage/link
ln stage/config stage/same-config
chmod 4555 stage/tally-config
touch -d 2020-02-02 stage/tally-config
status=$(stat -c '%a %s %Y' stage/tally-config)

check "it names what it changes" exits 0 'stage/deep/tally.pc: took out' sprof scrub stage
mv app.sprof moved.sprof
# works FLAG...: there are some, they load no plugin, and they compile without a word.
works() {
  [[ $* && $* != *-fplugin* && $* != *-specs* ]] && exits 0 '^$' "$GCC" -Wall -Werror "$@" app.c tally.c
}

check "no file names the build or sprof" fails grep -rF -e "$PWD" -e "$SPROF_BUILD" stage
check "a .pc file" test "$(<stage/deep/tally.pc)" = 'Cflags: -O2 -DLAST'
check "a makefile" test "$(<stage/Makefile)" = 'CFLAGS = -g'
check "a script, under both its names" test "$(<stage/same-config)" = 'CFLAGS="-O2 "'
check "a string in pieces" works $(tr -d "'\n" <stage/pieces)
IFS=';' read -ra list <stage/list
check "a list has no empty element" works "${list[@]}"
check "a program's string" works $(stage/tally-config 0)
mapfile -t list < <(stage/tally-config {3..8})
check "a program's list" works "${list[@]}"
check "its other strings are intact" test "$(stage/tally-config 1 2 | xargs)" = 'cmov specs'
check "and so are its mode, size and time" test "$(stat -c '%a %s %Y' stage/tally-config)" = "$status"
check "a mere mention stays" cmp manual stage/manual
check "links are not followed" cmp before outside
check "a second run changes nothing" exits 0 '^$' sprof scrub stage
check "a missing folder" exits 1 'absent: No such file' sprof scrub absent
check "no folder" exits 2 'name the files' sprof scrub
