#!/bin/bash
# Bad input to the plugin gives one clear error, and no object.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"

echo 'int main(void) { return 0; }' >main.c
printf 'main:300:5\n 0: 300\n' >good.txt
sprof convert good.txt -o good
: >empty
head -c -9 good >cut-off
cp good damaged
printf 'XXXX' | dd of=damaged bs=1 seek=200 conv=notrunc status=none

compile() { "$GCC" -O2 -fplugin="$SPROF_BUILD/sprof.so" "$@" -c main.c; }

# refuses PATTERN FLAG...
refuses() {
  rm -f main.o
  ! compile "${@:2}" 2>messages && cat messages && [[ $(wc -l <messages) == 1 && ! -e main.o ]] &&
    grep -Eq "error: .*$1" messages
}

for option in -fplugin-arg-sprof-profile -fauto-profile; do
  check "$option takes a profile" compile $option=good
  check "$option: missing" refuses 'absent: No such file' $option=absent
  check "$option: empty" refuses 'empty: .*empty' $option=empty
  check "$option: cut off" refuses 'cut-off: .*cut off' $option=cut-off
  check "$option: damaged" refuses 'damaged: .*damaged' $option=damaged
  check "$option: no profile" refuses 'main.c: .*not a profile' $option=main.c
done

cp good a=b=c
check "a name may hold '='" compile -fplugin-arg-sprof-profile=a=b=c

profile=-fplugin-arg-sprof-profile=good
check "an unknown argument" refuses 'unknown argument.*sprof-profil' -fplugin-arg-sprof-profil=good
check "a missing value" refuses 'needs a value' -fplugin-arg-sprof-profile
check "a needless value" refuses 'takes no value' -fplugin-arg-sprof-dump=yes
check "an unknown step" refuses 'no step.*unrol' $profile -fplugin-arg-sprof-disable=inline,unrol
check "rules without a profile" refuses 'need a profile' -fplugin-arg-sprof-remap=empty
check "-fprofile-use beside a profile" refuses 'cannot be used together' $profile -fprofile-use
check "-fprofile-generate beside a profile" refuses 'cannot be used together' $profile -fprofile-generate

echo garbage >main.gcda
check "a stale .gcda file is not read" exits 0 '^$' compile $profile

rm main.gcda
"$GCC" -O2 -fplugin="$SPROF_BUILD/sprof.so" -fprofile-generate main.c -o main
./main
check "-fprofile-generate works beside the block map" test -s main.gcda
check "and so does -fprofile-use" exits 0 '^$' compile -fprofile-use -Werror=missing-profile

echo 'int main(void) { return x; }' >main.c
check "an error in the source is given" exits 1 undeclared compile $profile
check "and no other" test "$(compile $profile 2>&1 | grep -c 'error:')" = 1
