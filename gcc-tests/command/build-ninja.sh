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
