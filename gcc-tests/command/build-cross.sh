# A profile from x86-64, used by Debian's aarch64 cross compiler.
# shellcheck shell=bash source=/dev/null disable=SC2046
source "$SPROF_SOURCE/gcc-tests/lib/project.sh"
cross=aarch64-linux-gnu-gcc-12
needs $cross qemu-aarch64
needs "$($cross -print-file-name=plugin)/include/gcc-plugin.h" "$($cross -print-file-name=libc.a)"
enter_project project
record_project app.sprof 7
./recorded 7 1000 | grep . >expected

# In a copy, so that other tests see an unchanging build.
copy_sprof ../sprof
make -s -C ../sprof GCC=$cross CXXFLAGS=-O0
PATH=$PWD/../sprof/build:$PATH
for lto in -fno-lto -flto; do
  $cross -O2 $lto -static $(sprof flags app.sprof --cc $cross) app.c tally.c -o app
  check "$lto: optimized" optimized_by app.sprof app
  check "$lto: right result" cmp expected <(qemu-aarch64 ./app 7 1000)
done
check "the native plugin is still there" sprof flags --cc "$GCC"
