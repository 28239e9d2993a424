#!/bin/bash
# From timer samples, a function is entered as often as the blocks that call it ran.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $(uname -m) == x86_64 ]] || needs x86-64

"$GCC" "$INPUTS/write-ticks.c" -o write-ticks
cat >app.c <<'END'
volatile int sink;
#define APART __attribute__((noipa))
APART void leaf(void) { sink = 1; }
APART void slow(void) {
  leaf();
  sink = 2;
}
APART void unseen(void) { sink = 3; }
APART void looping(int n) {
  do
    sink += n;
  while (--n);
}
APART void pointed(void) { sink = 4; }
void (*volatile pointer)(void) = pointed;
APART void driver(int n) {
  do {
    slow();
    unseen();
    looping(n);
    pointed();
    pointer();
    sink = n;
  } while (--n);
}
int main(int argc, char **argv) { driver(argc); }
END

# The driver's loop has 20 ticks for each unit of cost. Its callees have far too many or too few.
ticks_in() {
  objdump -d --no-show-raw-insn "$1" | awk '
    /^[0-9a-f]+ </ { name = substr($2, 2, length($2) - 3); n = 0 }
    !/^ +[0-9a-f]+:/ || /nop|xchg/ { next }
    { count = 0; n++ }
    name == "driver" && /call/ { inside = 1 }
    name == "driver" && inside { count = /call|jne/ ? 40 : 20; inside = !/jne/ }
    name == "slow" || name == "pointed" { count = 900 }
    name == "leaf" && n == 1 { count = 1 }
    name == "looping" { count = /ret/ ? 2000 : 1000 }
    count { sub(/:/, "", $1); print "0x" $1; print count }'
}

entries() { awk -F'[ =]' -v name="$1" '$1 == "function" && $2 == name { print $4 }' found; }

# between COUNT LEAST MOST: and not 0.
between() { echo "$1 against $2 to $3" && ((${1:-0} > 0 && ${1:-0} >= $2 && ${1:-0} <= $3)); }

# near COUNT EXPECTED: within a quarter.
near() { between "$1" $((${2:-0} * 3 / 4)) $((${2:-0} * 5 / 4)); }

most_in() { sed -n "/^function $1 /,/^end/p" found | awk '$1 == "at" && $3 > most { most = $3 } END { print most }'; }

read -ra flags < <(sprof flags --cc "$GCC")
for way in map dwarf library no-plt; do
  case $way in
    map) options=("${flags[@]}") ;;
    dwarf) options=(-g) ;;
    library) options=("${flags[@]}" -fPIC -shared) ;;
    no-plt) options=(-g -fPIC -fno-plt -shared) ;;
  esac
  "$GCC" -O2 -fcf-protection=none "${options[@]}" app.c -o app
  mapfile -t ticks < <(ticks_in app)
  ./write-ticks "$PWD/app" 0 0 "${ticks[@]}" >ticks
  sprof convert ticks --to text -o found
  rounds=$(most_in driver)
  check "$way: the caller's rounds follow its ticks" near "$rounds" $((20 * 1024))
  for callee in slow leaf unseen looping; do
    # An exported function may also be behind the pointer.
    if [[ $callee == @(slow|looping) && $way == @(library|no-plt) ]]; then
      check "$way: $callee" between "$(entries $callee)" $((rounds * 3 / 4)) $((rounds * 21 / 10))
    elif [[ $callee == leaf ]]; then
      check "$way: a callee's callee" near "$(entries leaf)" "$(entries slow)"
    else
      check "$way: $callee" near "$(entries $callee)" "$rounds"
    fi
  done
  check "$way: calls through a pointer add to the others" near "$(entries pointed)" $((2 * rounds))
  check "$way: a loop keeps its own rounds" test "$(most_in looping)" -gt $((20 * rounds))
done
