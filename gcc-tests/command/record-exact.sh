#!/bin/bash
# sprof record --exact
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
# shellcheck source=gcc-tests/lib/dwarf.sh
. "$SPROF_SOURCE/gcc-tests/lib/dwarf.sh"
needs valgrind

mkdir '100% temporary'
export TMPDIR="$PWD/100% temporary"

"$GCC" -O2 -g family.c -o family
status=0
sprof record --exact -o family.sprof -- "$PWD/family" <<<x >output 2>errors || status=$?
check "the command's status" test $status = 3
check "its input and output" test "$(head -n 1 output)" = "out x"
check "nothing of Valgrind's among its errors" test "$(grep -v '^sprof: ' errors)" = $'error\nerror'
facts family.sprof >found
check "each call counts once, through fork, spawn and exec" holds found 'before_fork head=100' \
  'in_child head=200' 'before_spawn head=300' 'before_exec head=400' 'after_exec head=1000'
check "no file is left behind" rmdir "$TMPDIR"
unset TMPDIR

"$GCC" -O2 -g -shared -fPIC other.c -o libother.so
"$GCC" -O2 -g -fno-pie -no-pie main.c -L. -lother -Wl,-rpath,"$PWD" -o app
sprof record --exact -o app.sprof -- ./app 1000
facts app.sprof >found
check "a call reaches its target through the PLT" holds found 'main 6 calls other 750'

check "without Valgrind" exits 1 'need Valgrind' env PATH="$SPROF_BUILD" sprof record --exact -- ./app 1
