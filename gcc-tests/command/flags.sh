# sprof flags, and the loader that its flags name.
# shellcheck shell=bash source=/dev/null disable=SC2046
source "$SPROF_SOURCE/gcc-tests/lib/project.sh"
enter_project project
record_project app.sprof 7
echo 'not a profile' >junk

compile() { "$GCC" -O2 -Werror "$@" app.c tally.c -o app; }
compile_elsewhere() { env -C / "$GCC" -O2 "$@" "$PWD"/{app,tally}.c -o "$PWD/app"; }

check "one line" test "$(sprof flags app.sprof | wc -l)" = 1
check "right in another folder" compile_elsewhere $(sprof flags app.sprof)
check "and the profile takes effect" optimized_by app.sprof app
check "may be given twice" compile $(sprof flags app.sprof) $(sprof flags app.sprof)
check "a missing profile" exits 1 'absent.sprof: No such file' sprof flags absent.sprof
check "a file that is no profile" exits 1 'junk' sprof flags junk
check "which also fails the build" exits 1 'junk' compile $(sprof flags junk)
check "a pipe" exits 1 'regular file' sprof flags <(cat app.sprof)
check "bad rules" exits 1 'junk' sprof flags app.sprof --remap junk
check "rules without a profile" exits 2 'needs a profile' sprof flags --remap junk
check "two profiles" exits 2 'sprof merge' sprof flags app.sprof app.sprof
check "an empty name" exits 2 'empty' sprof flags ''
check "--cc accepts this compiler" exits 0 '^$' sprof flags --cc "$GCC"
check "--cc with no such compiler" exits 1 'cannot run no-such-gcc' sprof flags --cc no-such-gcc

ln -s app.sprof current.sprof
flags=$(sprof flags current.sprof)
record_project other.sprof 1
ln -sf other.sprof current.sprof
make -s -B -f plain.mk CFLAGS="-O2 $flags"
check "the flags follow a link that is repointed" optimized_by other.sprof app

odd="$PWD/it's \$a #1, 100% \"odd\"; (really)"
mkdir -p "$odd/tool"
cp -r "$SPROF_BUILD"/sprof{,.so,.specs,-gcc} "$odd/tool"
cp app.sprof "$odd/my profile"
flags=$("$odd/tool/sprof" flags "$odd/my profile")
check "odd paths, unquoted in the shell" compile $("$odd/tool/sprof" flags "$odd/my profile")
check "and the profile takes effect there" optimized_by app.sprof app
cp other.sprof "$odd/new" && mv "$odd/new" "$odd/my profile"
check "odd paths, through make" make -s -B -f plain.mk CFLAGS="-O2 $flags"
check "with the profile replaced meanwhile" optimized_by other.sprof app
check "odd paths, in dependency files" make -q -f plain.mk

cp app.sprof été.sprof
check "letters beyond ASCII need no link" grep -F /été.sprof <(sprof flags été.sprof)

# with_build SCRIPT: compiles with builds of the plugin that this sed script has edited.
with_build() {
  local build
  for build in "$SPROF_BUILD"/sprof-gcc/*.so; do sed "$1" "$build" >"$odd/tool/sprof-gcc/${build##*/}"; done
  compile $("$odd/tool/sprof" flags)
}
version=$("$GCC" -dumpfullversion)
date=$(sed -n 's/.* datestamp\[\] = "\(.*\)";/\1/p' "$("$GCC" -print-file-name=plugin)/include/plugin-version.h")
remedy="'make GCC=$GCC'"
check "a build for another GCC is refused before its symbols are looked up" \
  exits 1 "built for GCC 99\..*, not for GCC $version;.*$remedy" \
  with_build 's/built for GCC ../built for GCC 99/; s/global_options/absent_options/g'
check "so is one for another snapshot" exits 1 "of 19990101, does not fit .* of $date;.*$remedy" \
  with_build "s/$date/19990101/g"
check "and an empty file" exits 1 "damaged.*$remedy" with_build d

rm "$odd"/tool/sprof-gcc/*.so
check "a missing build names the command that makes it" \
  exits 1 "has not been built for GCC .*'make GCC=$GCC'" compile $("$odd/tool/sprof" flags)
check "and so does --cc" exits 1 "make GCC=$GCC" "$odd/tool/sprof" flags --cc "$GCC"
