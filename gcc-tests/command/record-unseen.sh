# shellcheck shell=bash
# Nor can a program tell from its signals, debuggers, page faults or privileges that it is recorded.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
build calls calls
build shapes shapes
build deny deny

# The first program only makes sure that there is a profile to write.
unaware() { record --overhead 100 -- sh -c "./shapes plain 0.2 && exec $*"; }

# requests_heard TARGET: prints how often the command hears one SIGTERM, which goes to sprof's job if
# TARGET is "-", and to sprof alone if it is empty.
requests_heard() {
  rm -f ready heard
  setsid "${sandbox[@]}" sprof record -o out.sprof -- ./calls count-requests &
  eventually test -e ready
  kill -TERM -- "$1$!"
  eventually test -e heard
  kill -USR1 $!
  wait $!
}

nothing_shows() {
  check "$method: signals arrive once each, and still interrupt" unaware ./calls signals 0.2
  check "$method: an ignored SIGCHLD wakes no other thread" unaware ./calls unheard-children 0.8
  check "$method: a signal to the job arrives once" test "$(requests_heard -)" = 1
  check "$method: as does one to sprof" test "$(requests_heard '')" = 1
  check "$method: a debugger can start its programs" unaware ./calls debugger 0.2
  check "$method: LeakSanitizer can stop its program" unaware ./calls sanitizer
  if ./calls lazy-pages 0.01 2>/dev/null; then
    check "$method: a handler of page faults sees none of the recorder's" unaware ./calls lazy-pages 0.3
  else
    unsupported "needs userfaultfd"
  fi
  if [[ $method == events ]]; then
    check "$method: no thread is stopped" records in_main ./calls never-stopped 0.3
  fi
}
for_each_method nothing_shows

become_ordinary_user
privileges_are_granted() {
  for mode in 4755 4711; do
    install -m $mode calls privileged
    check "$method: a program of mode $mode gets its privileges" unaware ./calls privileged 0.2
  done
  install -m 4755 -o 1 shapes other-user
  check "$method: root can sample it" root_samples
}
root_samples() {
  local as_user=()
  records in_main sh -c './other-user plain 0.4; true'
}
install -m 4755 calls privileged
if ((EUID == 0)) && "${as_user[@]}" ./calls privileged 0.005; then
  for_each_method privileges_are_granted
else
  unsupported "needs root, and a temporary folder that allows set-user-ID programs"
fi
