#!/bin/bash
# Every short cut gives what the library gives, and none is taken where real calls are wanted.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $("$GCC" -dumpmachine) == x86_64-*-gnu ]] || { unsupported "needs x86-64 and glibc" && exit; }

source=$INPUTS/torture/library.c driver=$GCC
compile() {
  "$driver" -O2 -Wall -Werror -fchecking -fno-fp-int-builtin-inexact -DROUNDS=2000 \
    -fplugin="$SPROF_BUILD/sprof.so" "$source" "$@" -lm -o program
}

# invent FIRST FLAG...: all code is hot. The copies of each call get the lists of values below in
# turn, from that one on.
invent() {
  compile "${@:2}"
  objcopy --dump-section .debug.sprof=map program
  "$SPROF_BUILD/torture/invent" hot 3 map invented
  awk -v first="$1" '
    BEGIN {
      lists[1] = "0 1 7 13 24 37 64 1,2,3 2,3,4 2,3,4,5,6,7,8 4,6,8 4,6,7,9,11,13,16 8,12,16 " \
        "8,11,14,17,20,26,32 16,24,32 16,22,28,36,44,54,64 32,48,64 64,99,128 0,1,5,40"
      lists[10] = "0 1 9 8 9 5 9 9 9 9 9 9 9 9 9 9 9 0,3 9"
      lists[16] = 0
      lists[11] = lists[12] = lists[13] = "0 2 5"
      lists[14] = lists[15] = "15 5 8 16 47 111 207"
    }
    $1 == "function" { copy = $2; sub(/.*_/, "", copy); sub(/head=[0-9]*/, "head=1000") }
    $1 == "at" { split("", done); if ($3) sub(/[0-9]+$/, 1000) }
    $1 == "target" { next }
    $1 != "note" { print }
    $1 == "note" && $2 in lists && !done[$2]++ {
      count = split(lists[$2], list)
      count = split(list[1 + (first + copy) % count], values, ",")
      for (i = 1; i <= count; i++) print "    note", $2, values[i], 1000
    }' invented >profile
}

optimize() {
  rm -f info
  compile -fplugin-arg-sprof-profile=profile -fopt-info-optimized=info "$@" && cat info >>all-info
}

# The library has other versions of its functions for older processors.
agrees() {
  optimize "$@" && grep -q 'short cut' info && ./program &&
    GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512VL,-AVX2,-AVX,-FMA,-SSE4_1,-SSE4_2 ./program
}

for first in 0 10; do
  invent $first -DMANY
  check "lists from $first on: the library agrees" agrees -DMANY
done
while read -r functions cases; do
  for function in ${functions//,/ }; do
    for case in ${cases//,/ }; do
      check "that covered $function with ${case//_/ }" grep -q "for $function with ${case//_/ }," all-info
    done
  done
done <<'END'
memcpy size_0,size_1,size_7,size_13,size_37,sizes_1_to_3,sizes_2_to_4,sizes_2_to_8,sizes_4_to_8
memmove sizes_4_to_16,sizes_8_to_16,sizes_8_to_32,sizes_16_to_32,sizes_16_to_64,sizes_32_to_64
memcpy,mempcpy,memset size_24,sizes_4_to_16,sizes_64_to_128
memcmp sizes_1_to_3,sizes_2_to_8,sizes_4_to_8,sizes_4_to_16,sizes_8_to_16,sizes_8_to_32
memcmp,strcmp,strncmp one_address_twice,an_end_by_byte_1,an_end_by_byte_3
strcmp,strncmp an_end_by_byte_4
strlen,strnlen,memchr,strchr an_end_by_byte_1,an_end_by_byte_3
floor,ceilf,trunc,nearbyint,round,lroundf,llround,fmod,fmodf,pow whole_numbers
isalpha,isalnum,isspace a_letter
round,roundf,lround,llroundf magnitudes_from_1_up
fmod,fmodf a_dividend_below_the_divisor
END

invent 3
check "with -flto, the library agrees" agrees -flto
for flag in -fno-builtin -ffreestanding '-fno-builtin -flto' -fsanitize=address -Os; do
  # shellcheck disable=SC2086
  optimize $flag -c -w
  [[ $flag != *-flto ]] || "$GCC" -O2 -fplugin="$SPROF_BUILD/sprof.so" \
    -fplugin-arg-sprof-profile=profile -fopt-info-optimized=info program -lm -o linked
  check "$flag leaves the calls alone" lacks 'short cut' cat info
done

echo '#include <stddef.h>
  size_t strlen(const char *s) { const volatile char *p = s; while (*p) p++; return p - s; }' >own.c
invent 1
optimize own.c -flto -fno-builtin-strchr
check "a program's own function is called, and so is one that is no built-in" \
  lacks 'short cut for (strlen|strchr) ' cat info
check "but not the others" grep -q 'short cut for strnlen ' info

fortify=(-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
source=overflow.c
echo '#include <string.h>
  char small[5];
  int main(int count, char **words) { return !memcpy(small, words[1], 2 + count * 2); }' >$source
invent 10 "${fortify[@]}"
optimize "${fortify[@]}"
check "a fortified call has a short cut" grep 'short cut for __memcpy_chk with sizes 4 to 8' info
check "which still catches an overflow" exits 134 'buffer overflow' ./program abcdefgh
optimize "${fortify[@]}" -fno-builtin-memcpy
check "and which its plain name turns off" lacks 'short cut' cat info

source=$INPUTS/torture/library.cc driver=$GXX
invent 0 -std=c++17
for flag in -flto -g; do
  check "$flag: the C++ library agrees" agrees -std=c++17 $flag
  check "$flag: that covered casts to first and later bases" test "$(grep -c 'for dynamic_cast' info)" = 2
  # Newer libraries have these in their headers.
  if grep -q ' U .*basic_string.*compare' <(nm program); then
    check "$flag: and all comparisons of strings" test "$(grep -c 'for std::string::compare' info)" -ge 14
  fi
done
