# shellcheck shell=bash
# What a user of `sprof record -- COMMAND` sees: status, streams, signals and errors.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
build shapes shapes

quietly_records() { [[ -z $(sprof record ./shapes plain 2>&1) ]] && holds profile.sprof in_main; }
check "a profile is written, silently" quietly_records
check "the status is the command's" exits 7 '^$' sprof record -o 7.sprof sh -c './shapes plain; exit 7'
check "a failing command still gives a profile" holds 7.sprof in_main

dies_by_signal() {
  # shellcheck disable=SC2016
  perl -e 'system @ARGV; exit($? != 15)' \
    sprof record -o killed.sprof -- sh -c './shapes plain; kill $$' && holds killed.sprof in_main
}
check "death by a signal is passed on" dies_by_signal

keeps_streams() {
  echo in | sprof record -- sh -c 'cat; echo err >&2; ./shapes plain' >out 2>err &&
    [[ $(<out) == in && $(<err) == err ]]
}
check "the streams are the command's" keeps_streams

inherits_alike() {
  local look=(grep -E '^(Sig(Blk|Ign)|TracerPid|Max open)' /proc/self/status /proc/self/limits)
  local with=(env --ignore-signal=CHLD --block-signal=USR1) no_tracer='s/^.*TracerPid.*//'
  diff <("${with[@]}" "${look[@]}" | sed "$no_tracer") \
    <("${with[@]}" sprof record -- "${look[@]}" | sed "$no_tracer") &&
    [[ $(ls /proc/self/fd) == "$(sprof record -- ls /proc/self/fd)" ]]
}
check "signal settings, limits and descriptors are inherited unchanged" inherits_alike

cp profile.sprof old.sprof
cp old.sprof kept.sprof
check "a run without work is an error that says what to do" \
  exits 1 'kept.sprof was not written.*too few.*--exact' sprof record -o kept.sprof -- true
check "it leaves the old file alone" cmp old.sprof kept.sprof
check "a command's failure outranks it" exits 3 'too few' sprof record -o no.sprof -- sh -c 'exit 3'
check "an unwritable output is an error" \
  exits 1 'cannot write none/x.*No such' sprof record -o none/x -- touch ran
check "which is found before the run" test ! -e ran
check "a missing command" exits 1 'cannot run ./none: No such' sprof record -o no.sprof -- ./none
check "a file that is no program" exits 1 'cannot run ./out: Permission' sprof record -o no.sprof ./out
check "a missing process" exits 1 'no process 2147483647' sprof record -o no.sprof -p 2147483647
check "none of these leaves a file" test ! -e no.sprof

check "nothing to record" exits 2 'either a command or -p' sprof record
check "two things to record" exits 2 'either a command or -p' sprof record -p $$ true
check "a list of processes" exits 2 'one process' sprof record -p 1.5
check "an overhead of 0" exits 2 'takes a number' sprof record --overhead 0 true
check "--exact with -p" exits 2 'no option but' sprof record --exact -p $$

# Starts `shapes service` under the recorder, and waits until it has done some work.
start_service() {
  rm -f stop service.sprof
  "$@" sprof record -o service.sprof -- ./shapes service stop >served &
  recorder=$!
  eventually child_of "$recorder" && worker=$(child_of "$recorder")
  eventually child_of "$worker" && service=$(child_of "$worker")
  eventually has_worked "$service" 10
}

ends_with() {
  local status=0
  wait "$recorder" || status=$?
  ((status == $1)) && holds service.sprof in_main
}

start_service env
kill -TERM "$recorder"
check "a signal to the recorder goes to the command" ends_with 143

start_service env
kill -KILL "$recorder"
check "the worker ends with a killed recorder" eventually has_ended "$worker"
touch stop
check "and the command runs on to its end" eventually grep -q served served

set -m
start_service env
kill -TSTP -- "-$recorder"
check "Ctrl-Z stops the command" eventually in_state "$service" T
check "and the recorder, so that the shell takes over" eventually in_state "$recorder" T
kill -CONT -- "-$recorder"
set +m
kill -STOP "$service"
eventually in_state "$service" T
sleep 0.1
check "a stopped command stays stopped" in_state "$service" T
kill -CONT "$service"
touch stop
check "both go on when continued" ends_with 0

if command -v script >/dev/null; then
  on_terminal() { script -qec "$1" screen >/dev/null && grep -E "$2" screen; }
  check "a terminal gets progress" on_terminal 'sprof record ./shapes plain >/dev/null' 'recording, 0 s'
  check "and a verdict" on_terminal 'sprof record ./shapes plain' 'wrote profile.sprof from.*coverage of'
  interrupts() {
    rm -f started typed.sprof
    { eventually test -e started && printf '\003' && eventually test -e typed.sprof; } |
      SHELL=/bin/sh env --default-signal=INT script -qec \
        "exec sprof record -o typed.sprof sh -c './shapes plain; touch started; exec sleep 60'" /dev/null
    (($? == 130)) && holds typed.sprof in_main
  }
  check "Ctrl-C ends the command and keeps the profile" interrupts
else
  unsupported "needs script"
fi

if command -v valgrind >/dev/null; then
  check "--exact exits as the command did" \
    exits 5 '' sprof record --exact -o exact.sprof -- sh -c './shapes plain 0.01; exit 5'
  check "and counts a run too short to sample" holds exact.sprof in_main
else
  unsupported "needs valgrind"
fi
