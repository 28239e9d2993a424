# shellcheck shell=bash
# Which method is chosen where a sandbox or a limit is in the way, and what the messages say.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
build shapes shapes
build deny deny
build fixed library -no-pie -DNAME=in_fixed
trap 'touch stop' EXIT
cpus=$(grep -Po 'Cpus_allowed_list:\s*\K.*' /proc/self/status)

check "an unknown method" exits 2 'takes auto, events, ptrace or timer' sprof record --method perf true
check "a method for --exact" exits 2 'no option but' sprof record --exact --method timer true

nothing=(./deny ptrace perf_event_open -- sprof record -o no.sprof)
check "with nothing allowed, the settings are named" \
  exits 1 'perf_event_paranoid.*seccomp.*yama.ptrace_scope' "${nothing[@]}" touch ran
check "and the command does not run" test ! -e ran -a ! -e no.sprof

no_perf=(./deny perf_event_open -- sprof record -v -o out.sprof)
check "without perf events, a command is traced" exits 0 'method ptrace' "${no_perf[@]}" ./shapes plain
for asked in events timer; do
  check "but not if --method $asked is given" \
    exits 1 'cannot use perf events.*CAP_PERFMON' "${no_perf[@]}" --method $asked touch ran
done
check "and then it does not run" test ! -e ran
check "a processor without XSAVE" \
  exits 0 'method ptrace' ./deny xsave -- "${no_perf[@]}" ./shapes plain

./shapes service stop >/dev/null &
service=$!
if may_attach; then
  check "a running process is not traced unasked" exits 1 \
    "process $service: .*perf_event_paranoid.*CAP_PERFMON.*--method ptrace" "${no_perf[@]}" -p $service
fi

few_descriptors() (
  ulimit -n 128
  records in_thread ./shapes crowded
)
few_descriptors_later() (
  ./shapes crowded thinned &
  trap 'touch thinned; wait; rm thinned' EXIT
  eventually has_worked $! 20
  ulimit -n 128
  finds in_thread $!
)
# The last of its children is still ending, or has ended, when the recorder comes to it.
says_nothing() { [[ -z $(record ./shapes children 1000 2>&1) ]]; }
within_limits() {
  if chrt -f 5 true 2>/dev/null; then
    check "$method: a real-time program" records in_main chrt -f 5 ./shapes pinned "${cpus##*[-,]}"
  fi
  check "$method: more threads than descriptors" few_descriptors
  if may_attach; then
    check "$method: also in a running process" few_descriptors_later
  fi
  check "$method: children that end are not taken for refusals" says_nothing
}
for_each_method within_limits

# Most ticks then find another program on its processor.
shares_a_processor() (
  local count pin=(taskset -c "${cpus##*[-,]}")
  trap 'touch alone; wait; rm alone' EXIT
  for _ in 1 2 3; do "${pin[@]}" ./shapes service alone & done
  "${pin[@]}" sprof record --method ptrace -v --overhead 5 ./shapes plain 0.4 2>said
  count=$(grep -Po 'from \K\d+(?= samples)' said) && ((count >= 15))
)
check "ptrace keeps sampling on a busy processor" shares_a_processor

if command -v strace >/dev/null; then
  # On a busy machine, ptrace takes long to make enough attempts.
  reports_missing() {
    local seconds
    for seconds in 0.3 1 3 9; do
      exits 0 'could not be taken' "${no_perf[@]}" -- \
        sh -c "./shapes plain; strace -o /dev/null -e trace=none ./shapes plain $seconds" && return
    done
    return 1
  }
  check "ptrace reports a descendant under a debugger as missing" reports_missing
else
  unsupported "needs strace"
fi

if ! allows_perf; then
  unsupported "needs perf events"
  exit 0
fi

check "perf events are the default" exits 0 'method events' sprof record -v ./shapes plain
check "and need neither ptrace nor process_vm_readv" \
  exits 0 'method events' ./deny ptrace process_vm_readv -- sprof record -v ./shapes plain
check "--method ptrace does not fall back" \
  exits 1 'cannot use ptrace' ./deny ptrace -- sprof record --method ptrace true
if command -v strace >/dev/null; then
  check "a debugger may hold the program" \
    records in_main strace -f -o /dev/null -e trace=none ./shapes plain
fi
has_plain_samples() { holds out.sprof "$@" && sprof show out.sprof | grep '^Sources: *time$'; }
# The recorder can then not take the processor of the last one that the tests may use.
if (($(nproc) > 1)); then
  # Now and then, another program happens to take it just in time.
  drops_samples() {
    taskset -c "${cpus%%[-,]*}" ./deny recorder_affinity -- \
      sprof record -o out.sprof ./shapes pinned "${cpus##*[-,]}" 2>said &&
      grep 'too old to trust' said && has_plain_samples in_main
  }
  check "a thread that runs on gets plain samples" drops_samples
fi
if chrt -f 60 true 2>/dev/null; then
  # It is given another processor as soon as it is preempted.
  check "a real-time program that is free to move" records in_main chrt -f 5 ./shapes plain
  check "one that the recorder cannot preempt" records in_main chrt -f 60 ./shapes plain
fi

plain_samples() {
  record --method timer ./shapes vfork ./fixed && has_plain_samples in_child in_fixed in_main
}
check "--method timer takes plain samples, also of children and after exec" plain_samples
if may_attach; then
  method=timer check "and of a running process" finds in_main $service
fi
touch stop
wait

become_ordinary_user
little_locked_memory() (
  ulimit -l 0
  exits 0 'method events' record -v ./shapes plain
)
check "an ordinary user needs no locked memory of their own" little_locked_memory
