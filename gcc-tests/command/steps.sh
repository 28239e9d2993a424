#!/bin/bash
# Each optimization step acts unless it is turned off by name, and obeys its parameters.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $(uname -m) == x86_64 ]] || needs x86-64

declare -A remarks=(
  [align]='sprof: aligning'
  [arguments]='sprof: cloning for_arguments for shift = 3'
  [avx2]='sprof: cloning for_avx2 for AVX2'
  [branch]='sprof: keeping a branch'
  [cmov]='sprof: conditional moves replace'
  [context]='sprof: calls inlined into for_context take their own'
  [divisors]='sprof: testing for the divisor 10'
  [inline]='sprof: inlining large'
  [order]='sprof: placing .* in .text.sorted'
  [plt]='sprof: calling strlen without the PLT'
  [prefetch]='sprof: prefetching'
  [shortcuts]='sprof: short cut for strcmp'
  [sizes]='sprof: short cut for mem.* with size'
  [split]='sprof: splitting . cold ways'
  [switch]='sprof: testing case 5'
  [tails]='sprof: a copy of the dispatch code'
  [trips]='sprof: testing for [0-9]* trips'
  [unroll]='sprof: unrolling'
  [wrap]='calls of for_wrap need no frame'
)
# `exports` needs a shared library, so exports.sh turns it off.
mapfile -t steps < <(sed -n 's/^STEP("\([^"]*\)".*/\1/p' "$SPROF_SOURCE/plugin/steps/steps.def" | sort -u | grep -vx exports)
check "this test knows every step" diff <(printf '%s\n' "${steps[@]}") <(printf '%s\n' "${!remarks[@]}" | sort)

argument=-fplugin-arg-sprof
compile() { "$GCC" -O2 -fPIE -pie -fno-early-inlining -fchecking -fplugin="$SPROF_BUILD/sprof.so" "$@"; }
optimize() { compile $argument-profile=profile "$@"; }
compile "$INPUTS/steps.c" -o program
sprof record -o profile -- ./program >expected

# all_act_but STEPS INPUT FLAG...: every step remarks on its work, but those in the list with commas.
all_act_but() {
  local step status=0
  optimize -fopt-info-all "${@:2}" -o program 2>info || return
  for step in "${steps[@]}"; do
    if [[ ,$1, == *,$step,* ]]; then
      lacks "${remarks[$step]}" cat info || status=1
    else
      grep -q "${remarks[$step]}" info || { echo "$step did not act" && status=1; }
    fi
  done
  return $status
}

# stops STEP FLAG...: these flags stop that step and no other, and the code shows it.
stops() { all_act_but "$1" "$INPUTS/steps.c" "${@:2}" && exits 1 '' same_text usual program; }

check "every step acts" all_act_but '' "$INPUTS/steps.c"
check "and the program prints the same" cmp expected <(./program)
mv program usual
for step in "${steps[@]}"; do
  check "disable=$step" stops "$step" "$argument-disable=$step"
done
all=$(IFS=, && echo "${steps[*]}")
check "disable= takes a list" stops "$all" "$argument-disable=$all"

echo '#pragma GCC optimize("no-ipa-pure-const")' >harmless.h
check "a pragma stops no step that its options allow" all_act_but '' "$INPUTS/steps.c" -include harmless.h
echo '#pragma GCC optimize("no-if-conversion")' >branchy.h
check "but those that they forbid" all_act_but branch,cmov "$INPUTS/steps.c" -include branchy.h

check "a parameter changes a decision" stops switch $argument-param=switch.dominant-share=0.99
check "param= takes a list" stops cmov,inline $argument-param=inline.max-growth=0,cmov.least-miss-rate=1
check "several add up" stops inline,switch $argument-param={inline.max-growth=0,switch.max-tests=0}
check "the last value counts" \
  all_act_but '' "$INPUTS/steps.c" $argument-param={switch.max-tests=0,switch.max-tests=3}
check "and the usual one changes nothing" same_text usual program

# links_without STEP FLAG...: only the compile is given the flags, and that step then does not act.
# Symbols are exported, or GCC itself would inline what is called once.
links_without() {
  local step
  optimize -flto "${@:2}" -c "$INPUTS/steps.c" -o steps.o &&
    optimize -flto -rdynamic -fopt-info-all steps.o -o program 2>info || return
  for step in inline switch; do
    if [[ $step == "$1" ]]; then lacks "${remarks[$step]}" cat info; else grep "${remarks[$step]}" info; fi ||
      return
  done
}
check "steps act in an -flto link" links_without ''
check "a function's step has the compile's parameters there" links_without switch $argument-param=switch.max-tests=0
check "and so has a step on the call graph" links_without inline $argument-param=inline.max-growth=0
