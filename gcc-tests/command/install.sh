# make install and make uninstall, the manual page and completion.
# shellcheck shell=bash source=/dev/null disable=SC2046
source "$SPROF_SOURCE/gcc-tests/lib/project.sh"
prefix="$PWD/my prefix"
stage=$PWD/stage
install_sprof "$prefix"
make_in_source() { make -s -C source GCC="$GCC" "$@"; }
is_empty() { [[ -z $(find "$1" ! -type d) ]]; }

make_in_source install DESTDIR="$stage"
check "nothing names DESTDIR" fails grep -rF "$stage" "$stage"
check "-fplugin=sprof" "$GCC" -iplugindir="$stage$(realpath "$("$GCC" -print-file-name=plugin)")" \
  -fplugin=sprof -fsyntax-only "$INPUTS/project/tally.c"
check "-fplugin=sprof.so" env LD_LIBRARY_PATH="$stage/usr/local/lib" \
  "$GCC" -fplugin=sprof.so -fsyntax-only "$INPUTS/project/tally.c"
check "ldconfig enters it under that name" grep 'sprof.so -> ' <(/sbin/ldconfig -vnNX "$stage/usr/local/lib")
make_in_source uninstall DESTDIR="$stage"
check "uninstall leaves no file" is_empty "$stage"

mkdir -p "$stage/usr/bin" && echo theirs >"$stage/usr/bin/sprof"
check "the C library's sprof is not replaced" \
  exits 2 'another program' make_in_source install DESTDIR="$stage" prefix=/usr
make_in_source uninstall DESTDIR="$stage" prefix=/usr || true
check "nor removed" grep theirs "$stage/usr/bin/sprof"

rm -r source
enter_project project
check "the installed command is in use" test "$(command -v sprof)" = "$prefix/bin/sprof"
record_project app.sprof 7
"$GCC" -O2 $(sprof flags app.sprof) app.c tally.c -o app
check "the loop runs without the source" optimized_by app.sprof app
check "the specs name the installed plugin" \
  grep -F "$prefix/lib/sprof/sprof.so" <("$GCC" -specs="$prefix/lib/sprof/sprof.specs" -### -c app.c 2>&1)

# completes EXPECTED WORD...
completes() (
  source "$prefix/share/bash-completion/completions/sprof"
  COMP_WORDS=(sprof "${@:2}") COMP_CWORD=$(($# - 1))
  _sprof sprof "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  [[ ${COMPREPLY[*]} == "$1" ]]
)
check "completion of a command" completes flags fl
check "completion of an option" completes --remap flags --re
check "completion of an option with a short form" completes --output record --ou
check "completion of a format" completes 'afdo2 afdo3' convert --to af
check "completion of a method" completes events record --method ev
check "completion of a parameter" completes check.min-similarity --param check.min-s
check "completion of a command after one" completes flags --param a.b = 1 fl
check "and of its option" completes --remap --param a.b = 1 flags --re
check "none of ours for the recorded command" completes '' record -- ls --ou

needs cmake man
check "CMake finds the module by the PATH" cmake -B cmake
page=$prefix/share/man/man1/sprof.1
check "the manual page has no roff warning" exits 0 '^$' man --warnings -l "$page"
check "and lists each command's options" grep -e --min-matched <(man -l "$page")
