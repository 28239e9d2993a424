# shellcheck shell=bash
# sprof record -p: a running service is recorded, and left as it was.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
if ! may_attach; then
  unsupported "needs kernel.yama.ptrace_scope = 0"
  exit 0
fi
build shapes shapes
build calls calls
trap 'touch stop drain' EXIT
allows_perf || method=ptrace

./shapes service stop >served &
service=$!

# Records in the background until the service has done some more work.
start_recorder() {
  rm -f out.sprof
  sprof record --method "$method" -o out.sprof --overhead 100 -p "$service" &
  recorder=$!
  eventually child_of "$recorder"
  eventually has_worked "$service" $(($(awk '{print $14 + $15}' "/proc/$service/stat") + 20))
}

keeps_profile() { wait "$recorder" && holds out.sprof in_main; }
runs_free() { in_state "$1" RS && grep -q '^TracerPid:.0' "/proc/$1/status"; }

for signal in INT TERM; do
  start_recorder
  kill "-$signal" "$recorder"
  check "SIG$signal keeps what was recorded" keeps_profile
  check "and leaves the service running" eventually runs_free "$service"
done

# A loaded machine may allow too few samples at this rate, and then the error tells how many.
is_slow_and_ends() {
  local report
  report=$(sprof record --method "$method" -v -o timed.sprof -p "$service" --duration 1 2>&1) || true
  echo "$report"
  [[ $report =~ ([0-9]+)\ samples\ in\ ([0-9]+) ]] &&
    ((BASH_REMATCH[2] >= 1 && BASH_REMATCH[1] < 300 * BASH_REMATCH[2]))
}

start_recorder
check "a long recording saves as it goes" eventually test -e out.sprof
kill -KILL "$recorder"
check "so a killed recorder leaves a profile" holds out.sprof in_main
check "--duration ends a recording, which is slow by default" is_slow_and_ends

start_recorder
touch stop
check "the end of the process ends the recording" keeps_profile
check "the service was unharmed" eventually grep -q served served
rm stop

sleep 60 &
check "an idle process gives an error" \
  exits 1 'too few.*while the process is busy' sprof record --method "$method" -o idle.sprof -p $! --duration 0.1
kill $!

# Kills sprof, or its second process, in turn.
survives_kills() {
  local target recorder i
  ./calls "$1" &
  target=$!
  for i in {1..10}; do
    sprof record --method "$method" -o out.sprof --overhead 100 -p "$target" 2>/dev/null &
    recorder=$!
    worker=$(eventually child_of "$recorder")
    sleep "0.0$((RANDOM % 50 + 20))"
    kill -KILL $((i % 2 ? recorder : worker))
    wait "$recorder" 2>/dev/null
    eventually has_ended "$worker"
  done
  touch stop
  wait "$target" && rm stop
}

# The recording ends while a write is blocked, part done.
leaves_blocked_write() {
  local writer recorder worker
  rm -f stop block blocked drain
  ./calls blocked &
  writer=$!
  sprof record --method "$method" -o out.sprof --overhead 100 -p "$writer" 2>/dev/null &
  recorder=$!
  worker=$(eventually child_of "$recorder")
  eventually has_worked "$writer" 5
  touch block
  eventually test -e blocked
  kill -INT "$recorder"
  local status=0
  eventually has_ended "$worker" && runs_free "$writer" || status=1
  touch stop drain
  wait "$writer" && rm stop && return $status
}

ends_are_harmless() {
  check "$method: killing the recorder breaks no wait" survives_kills waits
  check "$method: and no transfer" survives_kills pipes
  check "$method: nothing of sprof stays for a blocked write" leaves_blocked_write
}
RANDOM=1
for_each_method ends_are_harmless
