# shellcheck shell=bash
# Compiles on another daemon of icecream give the objects that local ones do.
# shellcheck source=gcc-tests/lib/fleet.sh
source "$SPROF_SOURCE/gcc-tests/lib/fleet.sh"
needs icecc iceccd icecc-scheduler
mkdir -m 777 /run/{here,there}
export ICECC_ENV_COMPRESSION=none ICECC_CARET_WORKAROUND=0
export ICECC_TESTS=1 ICECC_TEST_REMOTEBUILD=1 ICECC_PREFERRED_HOST=there ICECC_DEBUG=debug ICECC_LOGFILE=$PWD/client.log
icecc-scheduler -vv -n test -u nobody 2>scheduler.log &
daemon() {
  ICECC_TEST_SOCKET=/run/$1/socket iceccd -vv -n test -s 127.0.0.1 -u nobody -N "$1" -b "/run/$1/cache" "${@:2}" 2>"$1.log" &
  eventually grep -q "Connected to scheduler" "$1.log"
}
daemon here -p 10246 -m 1 --no-remote
daemon there -p 10247 -m 2
export ICECC_TEST_SOCKET=/run/here/socket

cp -r "$INPUTS/project" source
cp "$SPROF_SOURCE/examples/lisp.c" source
mkdir objects
cd objects || exit
train() {
  local flags
  read -ra flags < <(sprof flags)
  "$GCC" -O2 "${flags[@]}" ../source/lisp.c -o lisp
  sprof record -o ../app.sprof -- ./lisp "$SPROF_SOURCE/examples/train.lisp" >/dev/null
}

# agrees PROFILE SOURCE FLAG...: PROFILE may be empty.
agrees() {
  local flags
  read -ra flags < <(sprof flags ${1:+"$1"})
  : >../client.log
  "$GCC" -O2 "${flags[@]}" "${@:3}" -c "$2" -o local.o &&
    ICECC_EXTRAFILES=$(sprof flags --files ${1:+"$1"}) icecc "$GCC" -O2 "${flags[@]}" "${@:3}" -c "$2" -o remote.o &&
    grep 'Have to use host 127.0.0.1:10247' ../client.log && lacks 'local build forced|building locally|building myself' cat ../client.log &&
    cmp local.o remote.o
}
check "the block map" agrees '' ../source/lisp.c
train
check "a profile" agrees ../app.sprof ../source/lisp.c
"$GCC" remote.o -o linked
check "which took effect" json '.matched >= 99' sprof check --json ../app.sprof linked
check "a source with an absolute path" agrees ../app.sprof "$(realpath ../source/lisp.c)"
cp remote.o before.o
train
check "a new profile under the old name" agrees ../app.sprof "$(realpath ../source/lisp.c)"
check "gives another object" exits 1 '' cmp -s before.o remote.o
