# shellcheck shell=bash
# Where a sandbox forbids running ahead, plain samples do; where it forbids both, the error says so.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
build shapes shapes
build deny deny
build fixed library -no-pie -DNAME=in_fixed

nothing=(./deny ptrace perf_event_open -- sprof record -o no.sprof)
settings='yama.ptrace_scope.*seccomp.*perf_event_paranoid'
check "with nothing allowed, the settings are named" exits 1 "$settings" "${nothing[@]}" touch ran
check "and the command does not run" test ! -e ran -a ! -e no.sprof
check "the same for a process" exits 1 "process $$: .*$settings" "${nothing[@]}" -p $$

if exits 1 'nor take plain' ./deny ptrace -- sprof record true; then
  unsupported "needs perf events"
  exit 0
fi

for call in ptrace process_vm_readv; do
  check "without $call, it says that it takes plain samples" exits 0 "\($call: .*plain samples" \
    ./deny "$call" -- sprof record -o "$call.sprof" -- ./shapes vfork ./fixed
  check "which cover children and exec" holds "$call.sprof" in_child in_fixed in_main
done

./shapes service stop >/dev/null &
trap 'touch stop' EXIT
check "a running process gives plain samples too" exits 0 'plain samples' \
  ./deny ptrace -- sprof record -o live.sprof -p $! --duration 1
check "of its code" holds live.sprof in_main
touch stop
wait

if command -v strace >/dev/null; then
  check "a program under a debugger gives plain samples" exits 0 'is tracing.*plain samples' \
    strace -f -o /dev/null -e trace=none sprof record -- ./shapes plain
  check "a descendant under a debugger is reported as missing" exits 0 'could not be taken' \
    sprof record -- sh -c './shapes plain; strace -o /dev/null -e trace=none ./shapes plain 0.3'
else
  unsupported "needs strace"
fi
