#!/bin/bash
# Hot calls of stdio use the stream's buffer, and a program cannot tell.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $(uname -m) == x86_64 ]] || needs x86-64
needs valgrind
source=$INPUTS/stdio.c

build() { "$GCC" -O2 -fchecking -pthread -fplugin="$SPROF_BUILD/sprof.so" "$source" "$@" -o program; }
bypassed() {
  build -fplugin-arg-sprof-profile=profile -fopt-info-optimized "$@" 2>info || echo failed
  marked_lines "$source" 'with a buffer' <info
}
calls_of_putc() {
  valgrind -q --tool=callgrind --compress-strings=no --callgrind-out-file=calls ./program >/dev/null
  awk -F '[= ]' '/^cfn=/ { wanted = $2 ~ /^(_IO_)?putc$/ } wanted && /^calls=/ { n += $2 } END { print n + 0 }' calls
}

build
sprof record --exact -o profile -- ./program >/dev/null
./program threads >expected
before=$(calls_of_putc)
all='getc fgetc putc fputc fwrite unlocked fputs'
for flags in -flto -no-pie -static '-fPIC -fvisibility=hidden' -g; do
  # shellcheck disable=SC2086
  check "$flags: each call has a short cut" test "$(bypassed $flags)" = "$all"
  check "$flags: nothing changes, and threads lose no byte" cmp expected <(./program threads)
done
check "they are taken" test "$(calls_of_putc)" -lt $((before * 9 / 10))

check "-fno-builtin stops them, also at a link" test -z "$(bypassed -flto -fno-builtin)"
check "-fno-builtin-getc stops one" test "$(bypassed -fno-builtin-getc)" = "${all#getc }"
