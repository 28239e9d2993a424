# shellcheck shell=bash
# Sourced by the tests of sprof record, in place of command.sh.
# shellcheck source=gcc-tests/lib/command.sh
source "$SPROF_SOURCE/gcc-tests/lib/command.sh"

if [[ $(uname -m) != x86_64 ]]; then
  unsupported "needs x86-64"
  exit 0
fi

# build OUTPUT SOURCE [FLAG...]
build() {
  local flags
  read -ra flags < <(sprof flags --cc "$GCC")
  "$GCC" -O2 "${flags[@]}" -D_GNU_SOURCE -pthread "$INPUTS/record/$2.c" -o "$1" "${@:3}"
}

# holds PROFILE FUNCTION...: each has samples.
holds() {
  local name
  for name in "${@:2}"; do
    json "any(.hottest_functions[]; .name == \"$name\" and .total > 0)" sprof show --json "$1" || return
  done
}

allows_perf() { ! exits 1 'cannot use perf' sprof record --method timer -o none.sprof true >/dev/null; }

# for_each_method FUNCTION: calls it with `method` set to each way of running ahead that the machine
# allows. `sandbox` is then a prefix for sprof, under which that is the default for a command.
method=auto sandbox=()
for_each_method() {
  [[ -e deny ]] || build deny deny
  if allows_perf; then
    method=events sandbox=()
    "$1"
  else
    unsupported "needs perf events"
  fi
  method=ptrace sandbox=("$PWD/deny" perf_event_open --)
  "$1"
  method=auto sandbox=()
}

# record ARGUMENT...: writes out.sprof.
record() {
  rm -f out.sprof
  "${sandbox[@]}" "${as_user[@]}" sprof record -o out.sprof "$@"
}

# records 'FUNCTION...' COMMAND...: it succeeds under the recorder, which finds these functions.
# A busy machine can leave a run with hardly any samples. Only such a run is repeated.
records() {
  local names status
  read -ra names <<<"$1"
  for _ in {1..5}; do
    status=0
    record -- "${@:2}" 2>record.said || status=$?
    cat record.said >&2
    ((status == 0)) && holds out.sprof "${names[@]}" && return
    ((status == 0)) || { ((status == 1)) && grep -q 'too few' record.said; } || return
  done
  return 1
}

# finds FUNCTION PID: the recorder finds the function in a running process. On a busy machine, that
# may take some time.
finds() {
  local seconds
  for seconds in 0.5 2 8; do
    record --method "$method" --overhead 50 --duration $seconds -p "$2" && holds out.sprof "$1" && return
  done
  return 1
}

may_attach() { ((EUID == 0)) || ! grep -qsv '^0' /proc/sys/kernel/yama/ptrace_scope; }

# eventually COMMAND...: it succeeds within a minute.
eventually() {
  local end=$((SECONDS + 60))
  until "$@"; do
    ((SECONDS < end)) || return
    sleep 0.02
  done
}

# in_state PID LETTERS
in_state() { grep -qs "^State:.[$2]" "/proc/$1/status"; }

has_ended() { [[ ! -e /proc/$1 ]] || in_state "$1" Z; }

child_of() { tr -d ' ' <"/proc/$1/task/$1/children" | grep .; }

# Ticks of CPU time, each a hundredth of a second.
has_worked() { (($(awk '{print $14 + $15}' "/proc/$1/stat") >= $2)); }

# If the tests run as root, the rest of the script runs `record` as nobody, in a folder that is
# open to all.
as_user=()
become_ordinary_user() {
  ((EUID == 0)) || return 0
  public=$(mktemp -d)
  trap 'rm -rf "$public"' EXIT
  cp -a ./* "$SPROF_BUILD/sprof" "$public"
  chmod -R a+rX "$public"
  chmod a+w "$public"
  cd "$public" || return
  PATH=$public:$PATH
  as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
}
