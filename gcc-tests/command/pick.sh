# shellcheck shell=bash
# One program out of a profile of several, and the order of its functions for the linker.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
build service service -DWORK=own_work
read -ra flags < <(sprof flags)
"$GCC" -O2 "${flags[@]}" -ffunction-sections -fno-inline -c "$SPROF_SOURCE/examples/lisp.c"
"$GCC" lisp.o -o lisp
sprof record -o both -- sh -c "./service 300 && ./lisp '$SPROF_SOURCE/examples/train.lisp'" >/dev/null
cp service renamed
sprof convert both --binary renamed -o one
check "--binary keeps that program alone" json '[.programs[].name] == ["service"] and
  ([.hottest_functions[].name] - ["main", "helper", "atol"] == ["own_work"])' sprof show --json one
check "a program that was not sampled is an error" exits 1 'no samples of this program' sprof convert one --binary lisp -o none
sprof convert both --to llvm-text -o foreign
sprof convert foreign --binary service -o one
check "a foreign profile goes by the symbols" json '[.hottest_functions[].name] - ["main", "helper", "atol"] == ["own_work"]' \
  sprof show --json one

cat >calls <<'END'
main:1000:1
 1: 500 parse:500
 2: 500 run:500
parse:2000:500
 1: 2000 token:2000
token:3000:2000
 1: 3000
run:2500:500
 1: 2500
alone:2200:1
 1: 2200
idle:0:0
 1: 0
END
sprof convert calls --to symbol-order -o order
check "callees follow their callers, and dense clusters come first" test "$(xargs <order)" = 'alone main run parse token'
needs ld.lld
sprof convert both --binary lisp --to symbol-order -o order
gcc lisp.o -fuse-ld=lld -Wl,--symbol-ordering-file=order -o ordered
check "lld lays the functions out so" diff <(grep -Fxf <(nm -j lisp.o) order) <(nm -nj ordered | grep -Fxf order)
