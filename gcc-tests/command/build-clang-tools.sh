# Clang's tools accept the commands of a build with sprof, even under -Werror.
# shellcheck shell=bash source=/dev/null disable=SC2046
source "$SPROF_SOURCE/gcc-tests/lib/project.sh"
enter_project project
record_project app.sprof 7

echo 'static int unused;' >warns.c
check "GCC's messages are as without sprof" \
  diff <("$GCC" -Wall -c warns.c 2>&1) <("$GCC" -Wall $(sprof flags app.sprof) -c warns.c 2>&1)

needs cmake ninja clang-tidy clangd meson
echo "Checks: '-*,clang-diagnostic-*,misc-unused-parameters'" >.clang-tidy
export CFLAGS='-O2 -Wall -Werror'
cmake -G Ninja -B cmake -Dsprof_DIR="$SPROF_BUILD" -DSPROF_PROFILE=app.sprof \
  -DCMAKE_C_CLANG_TIDY=clang-tidy -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
check "CMake builds with CMAKE_C_CLANG_TIDY" ninja -C cmake
check "and the program is optimized" optimized_by app.sprof cmake/{app,libtally.so}
CFLAGS+=" $(sprof flags app.sprof)" meson setup meson

for system in cmake meson; do
  check "$system: the commands name the profile" grep -q sprof-profile= $system/compile_commands.json
  check "$system: clang-tidy" clang-tidy -p $system tally.c
  check "$system: clangd" clangd --check=tally.c --check-lines=1 --compile-commands-dir=$system
done
cat warns.c >>tally.c
check "a real warning still fails" fails clang-tidy -p cmake tally.c
