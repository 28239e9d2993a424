#!/bin/bash
# Finding what ran and its debug information, and what is said when that fails.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
# shellcheck source=gcc-tests/lib/dwarf.sh
. "$SPROF_SOURCE/gcc-tests/lib/dwarf.sh"
needs valgrind

"$GCC" -O2 -g -Wl,--build-id main.c other.c -o whole
objcopy --only-keep-debug --compress-debug-sections whole symbols
strip whole -o app
count run ./app 20000
id=$(readelf -n app | sed -n 's/.*Build ID: //p')
by_id=.build-id/${id:0:2}/${id:2}

found_with() { facts run "$@" >found && holds found 'main 6 20000' 'main/twice 2 400'; }
is_found() { found_with --to text; }
is_refused() { exits 1 "$1" sprof convert run -o out "${@:2}" && [[ ! -e out ]]; }
# found_at PATH FILE: the profile is right while FILE is there.
found_at() { install -D "$2" "$1" && is_found && rm "$1"; }

check "nothing to map by, whatever the C library has" is_refused 'app \(.*sprof flags.* -g'
check "the unstripped file, by another name" found_with --binary whole
check "the debug file alone" found_with --binary symbols
export SPROF_DEBUG_PATH=/nowhere:$PWD/debug
check "by build ID" found_at "debug/$by_id.debug" symbols
check "in perf's cache" found_at ".debug/$by_id/elf" whole

if ldconfig -p | grep libdebuginfod.so.1 >/dev/null; then
  DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache \
    check "from debuginfod" found_at "server/buildid/$id/debuginfo" symbols
else
  unsupported "needs libdebuginfod"
fi

cp symbols app.debug
objcopy --add-gnu-debuglink=app.debug app
for folder in . .debug "debug$PWD"; do
  check "by link, in ${folder%%/*}" found_at "$folder/app.debug" symbols
done
"$GCC" -O1 -g -Wl,--build-id main.c other.c -o app.debug
check "not the debug file of another build" is_refused 'no block map or debug'
mkdir rebuilt
mv app.debug rebuilt/app
check "not another build of the same name" is_refused 'not the build that was recorded' \
  --binary rebuilt/app
check "the output replaces neither the recording" exits 1 'would be lost' sprof convert run -o run
check "nor a binary" exits 1 'would be lost' sprof convert run --binary main.c -o ./main.c
check "not a file that did not run" is_refused 'no sample was taken in this binary' --binary /bin/sh
check "not a text file" is_refused 'main.c: not an ELF file' --binary main.c
head -c 5000 whole >short
check "not half a file" is_refused 'short: .*cut off' --binary short
rm app
check "a file that has gone" is_refused 'app: No such file.*--binary'
check "and its renamed copy" found_with --binary whole

"$GCC" -O2 -g -Wl,--build-id=none main.c other.c -o app
objcopy --only-keep-debug app app.debug
objcopy --strip-all --add-gnu-debuglink=app.debug app
count run ./app 20000
check "by checksum, without a build ID" is_found
echo >>app.debug
check "not with another checksum" is_refused 'no block map or debug'

read -ra flags < <(sprof flags --cc "$GCC")
"$GCC" -O2 "${flags[@]}" -Wl,--build-id main.c other.c -o app
id=$(readelf -n app | sed -n 's/.*Build ID: //p')
mkdir -p "debug/.build-id/${id:0:2}"
objcopy --only-keep-debug --compress-debug-sections app "debug/.build-id/${id:0:2}/${id:2}.debug"
strip app
count run ./app 20000
facts run >found
check "the block map of a stripped program" holds found 'body main keys=map .*'

"$GCC" -O2 -g -shared -fPIC other.c -o libother.so
"$GCC" -O2 -g main.c -L. -lother -Wl,-rpath,"$PWD" -o app
count run ./app 200000
check "small shares of system libraries go unmentioned" exits 0 '^$' sprof convert run -o out
facts run >found
check "a call into a library has its target" holds found 'main 6 calls other 150000' 'other 1 150000'
facts run --binary libother.so >found
check "--binary keeps only what it names" test "$(grep '^unit' found)" = 'unit other.c ""'
strip libother.so
check "one message for a library without debug information" exits 0 \
  $'^sprof: no block map or debug information for [^\n]*libother.so \\([0-9.]+% of the samples\\)[^\n]*$' \
  sprof convert run -o out

# Without PIE, a library function's address is that of its stub.
"$GCC" -O2 -g -shared -fPIC other.c -o libother.so
"$GCC" -O2 -g -fno-pie -no-pie main.c -L. -lother -Wl,-rpath,"$PWD" -o app
sprof record -o bursts -- ./app 150000000
facts bursts >found
check "bursts follow a call through the PLT" holds found 'main 6 calls other [1-9][0-9]*'
