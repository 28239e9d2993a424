# GNU make, dependency files and reproducible objects.
# shellcheck shell=bash source=/dev/null disable=SC2046,SC2086
source "$SPROF_SOURCE/gcc-tests/lib/project.sh"
enter_project "my project"
record_project first.sprof 7
record_project second.sprof 1

for lto in -fno-lto -flto; do
  cp first.sprof app.sprof
  flags="-O2 $lto $(sprof flags app.sprof)"
  make -s -B -f plain.mk CFLAGS="$flags"
  check "$lto: optimized" optimized_by app.sprof app
  check "$lto: can be recorded again" can_be_recorded ./app 7
  check "$lto: then up to date" make -q -f plain.mk
  check "$lto: and not by another profile" exits 1 'not built with this profile' sprof check second.sprof app
  cp second.sprof app.sprof && newer app.sprof app
  make -s -f plain.mk CFLAGS="$flags"
  check "$lto: a new profile rebuilds" optimized_by second.sprof app
done

echo 'name 3foo 3bar' >rules
plugin=-fplugin=$SPROF_BUILD/sprof.so
typed="$plugin -fplugin-arg-sprof-profile=app.sprof -fplugin-arg-sprof-remap=rules"
check "-MM lists the profile and the rules after the source" \
  test "$("$GCC" $typed -MM tally.c)" = 'tally.o: tally.c app.sprof rules tally.h'
check "so does C++" test "$("$GXX" $typed -xc++ -MM tally.c)" = 'tally.o: tally.c app.sprof rules tally.h'
check "preprocessed text is unchanged" cmp <("$GCC" -E -P app.c) <("$GCC" $typed -E -P app.c)
"$GCC" -O2 -g $typed -c tally.c -o direct.o
"$GCC" -O2 -g $typed -save-temps -c tally.c
check "a separate preprocessing step changes no object" cmp direct.o tally.o

# object_from FOLDER FLAG...: with copies of sprof and of the profile in that folder.
object_from() (
  mkdir -p "$1" && cp -r tally.[ch] app.sprof "$SPROF_BUILD"/sprof{,.so,.specs,-gcc} "$1"
  cd "$1" || exit
  "$GCC" -O2 -g -frecord-gcc-switches -frandom-seed=1 -ffile-prefix-map="$PWD"=. "${@:2}" \
    $(./sprof flags app.sprof) -c "$PWD/tally.c"
  cat tally.o
)
check "objects are equal in different folders" cmp <(object_from ../a) <(object_from ../b/deeper)
check "and are objects" test -s ../a/tally.o
# GCC itself writes its working folder into link-time objects, so only sprof's files can move.
lto_object_with() {
  "$GCC" -O2 -g -flto -frandom-seed=1 $("$1/sprof" flags "$1/app.sprof") -c tally.c -o "$2"
}
lto_object_with ../a a.o
lto_object_with ../b/deeper b.o
check "link-time objects do not tell where the profile was" cmp a.o b.o

needs "$GFORTRAN"
echo end >empty.f90
"$GFORTRAN" $typed -cpp -MMD -c empty.f90
check "Fortran's dependency files list the profile and the rules" \
  grep -qEz 'empty.f90.* app.sprof.* rules' empty.d
