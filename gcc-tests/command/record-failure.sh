# shellcheck shell=bash
# A training run that fails loses neither the old profile nor the new one, and leaves nothing else.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
build shapes shapes
ulimit -c 0
printf 'earlier:900:1\n 1: 900\n' >good
mkdir out
cp good out/p

left() { [[ $(find out -mindepth 1 -printf '%f\n' | sort | xargs) == "$1" ]]; }

check "a command that cannot start" exits 1 'cannot run' sprof record -o out/p ./none
check "changes nothing" left p
check "a failure names the copy" \
  exits 3 'status 3.*kept as out/p.old$' sprof record -o out/p sh -c './shapes plain; exit 3'
check "and the new profile is where it was asked for" holds out/p in_main
check "so does a crash" \
  exits 134 'Aborted.*kept as out/p.old2$' sprof record -o out/p sh -c './shapes plain; kill -ABRT $$'
check "the good profile outlasts both" cmp good out/p.old
check "success is silent" exits 0 '^$' sprof record -o out/p ./shapes plain
check "and keeps no copy" left 'p p.old p.old2'

rm out/*
cp good out/p
check "a failure after the first save" exits 3 'kept as out/p.old$' sprof record -o out/p sh -c \
  './shapes plain; while cmp -s good out/p; do sleep 0.1; done; exit 3'
check "keeps the profile from before the run" cmp good out/p.old

rm out/*
check "a command that takes the output's name" \
  exits 1 'the result is in out/p.new$' sprof record -o out/p sh -c './shapes plain; cp shapes out/p'
check "keeps its file" cmp shapes out/p
check "and is recorded" holds out/p.new in_main

needs valgrind
rm out/*
cp good out/p
export TMPDIR=$PWD/out
check "--exact keeps a copy too" \
  exits 1 'status 1.*kept as out/p.old$' sprof record --exact -o out/p sh -c './shapes plain 0.01; exit 1'
check "of the good profile" cmp good out/p.old

rm out/*
mkfifo go
sprof record --exact -o out/p sh -c ': >started; read -r _ <go; (:); : >finished' &
eventually test -e started
kill -KILL $!
echo >go
check "a command outlives a killed --exact" eventually test -e finished
check "whose files then go" eventually left ''

rm started
set -m
sprof record --exact -o out/p sh -c ': >started; read -r _ <go' &
set +m
eventually test -e started
kill -KILL -- -$!
check "as they do when the whole job is killed" eventually left ''
