# sprof compare.
# shellcheck shell=bash source=/dev/null disable=SC2016
source "$SPROF_SOURCE/gcc-tests/lib/command.sh"
"$GCC" -O2 -pthread "$INPUTS/busy.c" -o busy

# These use a set amount of CPU time, however busy the machine is.
check "the speed-up is A's time over B's" \
  json '.speedup > 1.5 and .low > 1 and .low <= .speedup and .speedup <= .high and .rounds >= 8 and .same_output' \
  sprof compare --json --timing together --precision 20 './busy 40' './busy 20'
check "further commands are each compared with the first" \
  json '[.commands[].speedup] | .[0] == 1 and .[1] > 1 and .[2] < 1' \
  sprof compare --json --timing together --rounds 1 './busy 40' './busy 10' './busy 90'
check "few rounds give no interval" json '.low == null and .high == null and .rounds == 2' \
  sprof compare --json --rounds 2 true true
check "a slower command is called so" grep 'B is slower' <(sprof compare --timing together --rounds 8 './busy 5' './busy 20')
check "the time limit ends it, and that is said" grep 'time ran out' \
  <(sprof compare --time-limit 0.001 --precision 0.01 true true)

# Equal commands are told apart at most one time in twenty, so five times in a row is a fault.
cannot_tell() {
  for _ in {1..5}; do
    sprof compare --rounds 8 true true | grep 'cannot be told apart' && return
  done
  return 1
}
check "equal commands cannot be told apart" cannot_tell

timed() { json ".timing == \"$1\"" sprof compare --json --rounds 1 "${@:2}"; }
# On a busy machine a look can fall into a fork, which only makes the choice a careful one.
timed_together() { timed together "$@" || timed together "$@" || timed together "$@"; }
if [[ -e /proc/self/io ]]; then
  check "commands that only compute run together" timed_together 'exec ./busy 150' 'exec ./busy 150'
fi
check "threaded ones run apart" timed apart './busy 100' './busy 100 two'
check "so do those that wait" timed apart './busy 100' 'sleep 0.03; ./busy 100'
check "and those that write a file" timed apart './busy 100 >shared' './busy 100 >shared'
locked='mkdir lock && ./busy 200 && rmdir lock'
check "and those that fail side by side" timed apart "$locked" "$locked"
check "waiting is counted" json '.commands[1].seconds > 0.1' sprof compare --json --rounds 1 true 'sleep 0.2'

check "a failure is an error that quotes the command" exits 1 "'echo broken >&2; exit 3' failed with status 3:.broken" \
  sprof compare true 'echo broken >&2; exit 3'
check "so is a late one" exits 1 'failed with status 1' sprof compare --rounds 8 true 'echo >>runs; test $(wc -l <runs) -lt 6'
check "so is a signal" exits 1 'ended by a signal' sprof compare --timing together 'kill -9 $$' true
check "differing output is reported" exits 0 "output of 'echo b' differs from that of 'echo a'" \
  sprof compare --rounds 1 'echo a' 'echo b'
check "also in JSON" json '.same_output == false' sprof compare --json --rounds 1 'echo a' 'echo b'
check "so is output that varies" exits 0 'differs from run to run' sprof compare --rounds 2 'echo $$' true
check "commands read nothing" json '.same_output' sprof compare --json --rounds 1 cat true <<<text
check "an ignored SIGCHLD does no harm" env --ignore-signal=CHLD sprof compare --rounds 1 true true
check "one command is wrong usage" exits 2 'give two commands' sprof compare true
check "so is an empty one" exits 2 'is empty' sprof compare true ' '
needs script
check "a terminal gets a progress bar" grep -E '\[#+ *\] round' <(script -qec 'sprof compare --rounds 4 true true' typescript)
