# shellcheck shell=bash
# Code between system calls is counted as often as it runs, whether the calls lie close together or
# far apart.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
needs perf
build loop event-loop

if ! perf stat -e mem:0x1000:x:u true 2>/dev/null; then
  unsupported "needs perf events and hardware breakpoints"
  exit 0
fi

# is_even STEPS: of work for each request.
is_even() {
  local requests
  requests=$(sprof record --method events -o loop.sprof -- ./loop 1 "$1") || return
  sprof convert loop.sprof --to text -o loop.txt || return
  awk -v requests="$requests" '$1 == "function" && sub(/^head=/, "", $3) {
         print $2, $3
         if ($2 == "never") wrong = 1
         if ($2 !~ /^each_/) next
         if (!found++ || $3 + 0 < least) least = $3 + 0
         if ($3 + 0 > most) most = $3 + 0
       }
       END {
         print "requests", requests
         exit wrong || found != 7 || most > 1.5 * least || least > 2 * requests || most < requests / 2
       }' loop.txt
}

check "a loop of little but system calls" is_even 10
check "a few microseconds of work between them" is_even 2000
