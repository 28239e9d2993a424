# CMake, with the module, and Meson.
# shellcheck shell=bash source=/dev/null
source "$SPROF_SOURCE/gcc-tests/lib/project.sh"
needs cmake meson ninja
enter_project "my project"
record_project first.sprof 7
record_project second.sprof 1

# follows_profile TITLE FOLDER: the folder has been configured with app.sprof.
follows_profile() {
  cp first.sprof app.sprof
  ninja -C "$2"
  check "$1: optimized" optimized_by first.sprof "$2"/{app,libtally.so}
  check "$1: can be recorded again" can_be_recorded "$2/app" 7
  check "$1: then up to date" grep 'no work to do' <(ninja -C "$2")
  cp second.sprof app.sprof && newer app.sprof "$2/app"
  ninja -C "$2"
  check "$1: a new profile rebuilds" optimized_by second.sprof "$2"/{app,libtally.so}
}

configure() { cmake -G Ninja -DCMAKE_BUILD_TYPE=Release -Dsprof_DIR="$SPROF_BUILD" -B "$@"; }

configure cmake
ninja -C cmake
check "CMake, without a profile: can be recorded" can_be_recorded cmake/app 7
check "CMake, with a missing profile" exits 1 'absent.sprof' configure cmake -DSPROF_PROFILE=absent.sprof

cp first.sprof app.sprof
flags=$(sprof flags app.sprof)
for lto in false true; do
  configure cmake -DSPROF_PROFILE=app.sprof -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=$lto
  follows_profile "CMake, LTO $lto" cmake
  CFLAGS=$flags meson setup --buildtype=release -Db_lto=$lto "meson-$lto"
  follows_profile "Meson, LTO $lto" "meson-$lto"
done

# names_both PROFILE RULES: CMake's commands lead to these files.
names_both() {
  cp first.sprof "./$1" && echo "name 3foo 3bar" >"./$2"
  configure cmake -DSPROF_PROFILE="$1" -DSPROF_REMAP="$2" &&
    [[ $(ninja -C cmake -t commands app) =~ sprof-profile=([^ ]*).*sprof-remap=([^ ]*) ]] &&
    [[ ${BASH_REMATCH[1]} -ef ./$1 && ${BASH_REMATCH[2]} -ef ./$2 ]]
}
# shellcheck disable=SC2016
for name in 'a;b' '[a;' '${a} $<b> "c" \d #e' -a $'\xff' $'\xc2\xa0'; do
  check "CMake, with files named ${name@Q}" names_both "$name.sprof" "$name.rules"
done
check "CMake, with files named like its own words" names_both COMMAND OFF

cp first.sprof $'\xff.sprof'
CFLAGS=$(sprof flags $'\xff.sprof') meson setup --buildtype=release meson-odd
ninja -C meson-odd
check "Meson, with a name that is not UTF-8" optimized_by first.sprof meson-odd/{app,libtally.so}
