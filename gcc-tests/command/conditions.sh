#!/bin/bash
# A branch whose condition was edited has even odds, and any other keeps the profile's.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs valgrind
original=$INPUTS/conditions/pick.c

# build PROFILE SED_SCRIPT FLAG...
build() {
  local flags
  read -ra flags < <(sprof flags ${1:+"$1"})
  sed "$2" "$original" >pick.c
  "$GCC" -O2 "${flags[@]}" -fdump-tree-optimized=dump "${@:3}" pick.c -o program 2>info
}

# calls CALLEE COUNT: its calls are expected to run so often, give or take 3% of the 10,000
# rounds for the share of GCC's own estimate that a changed function gets.
calls() {
  awk -v call="  $1 ();" -v want="$2" '
    /^  <bb / { count = match($0, /\[count: [0-9]+/) ? substr($0, RSTART + 8, RLENGTH - 8) : 0 }
    index($0, call) == 1 { sum += count }
    END { print sum; exit !(sum > 0 && sum >= want - 300 && sum <= want + 300) }' dump
}

# evens DESCRIPTION FUNCTION SED_SCRIPT [COUNT]
evens() {
  build profile "$3"
  check "$1: the old odds are gone" calls "$2_rare" "${4:-5000}"
  check "$1: is a change" json '.matched < 100 and .dropped < 3' sprof check --json profile program
}

# keeps DESCRIPTION SED_SCRIPT [PROFILE]
keeps() {
  build "${3:-profile}" "$2"
  check "$1: matches" json '.matched == 100' sprof check --json "${3:-profile}" program
}

build '' ''
sprof record --exact -o profile -- ./program

evens "swapped operands" order 's/x < y/y < x/'
check "and other functions keep theirs" calls field_rare 200
evens "another operator" order 's/x < y/x >= y/'
evens "swapped parameters" order 's/int x, int y/int y, int x/'
evens "swapped arms" order 's/order_usual(); else order_rare/order_rare(); else order_usual/'
evens "a further clause" order 's/x < y/x < y \&\& sink/'
evens "another field" field 's/p->low/p->high/'
evens "another global" global 's/i + little/i + much/'
evens "another constant" global 's/little < 98/little < 2/'
evens "another local" local 's/if (early)/if (late)/'
evens "a negation" local 's/if (early)/if (!early)/'
evens "a condition in a variable" flag 's/i < n;/n < i;/'
evens "one with two clauses" both 's/n > i;/i > n;/'
evens "another function" ask 's/if (is_early/if (is_late/'
evens "a comparison in an inline function" small 's/a < b/b < a/'
evens "swapped case values" choose 's/case 0:/case 1:/; t; s/case 1:/case 0:/' 3333
evens "another value to switch on" choose 's|i / 98|i / 2|' 2500
evens "a comparison in another function" ask 's/{ return i < 98/{ return 98 < i/'

build profile 's/from != to/from == to/'
check "a loop behind a changed test keeps its own odds" calls nested_usual 4900
build profile 's/round < 10000/round <= 9999 + sink/; s/i < 100; i++/i != to * 100; i++/'
check "a loop with another bound stays a loop" calls nested_usual 9800
build profile 's/x < y) order_usual(); else order_rare/x >= y) order_rare(); else order_usual/'
check "a condition that is negated along with its arms keeps its odds" calls order_rare 200
build profile 's/\bis_early/is_soon/g'
check "so does a call to a renamed function" calls ask_rare 200
build profile 's/  case 7:/  case 5: sink--; break;\n&/'
check "and a switch with a new case" calls choose_usual 9800

keeps "new names" 's/\bx\b/left/g; s/\bearly\b/soon/g; s/\blow\b/least/g; s/fits/ok/g'
keeps "a new layout" 's/^  if (/\n  if\n(/; 1s/^/\n\n\n/'
keeps "fields in another order" 's/int low, high/int high, low/'

build profile 's/a < b/b < a/; s/OPAQUE void order/static void order/; s/x < y/y < x/' -flto
check "the link does not bring the old odds back" calls order_rare 5000

sprof convert profile --to text -o text
sprof convert text -o back
check "the text form keeps conditions" cmp profile back
