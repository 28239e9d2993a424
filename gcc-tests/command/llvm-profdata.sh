#!/bin/bash
# LLVM's profiles come back from the native format unchanged, as llvm-profdata sees them.
# shellcheck source=gcc-tests/lib/command.sh
source "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs llvm-profdata-19

profdata() { llvm-profdata-19 "$1" --sample "${@:2}"; }

as_text() { profdata merge --text "$1" -o -; }

# The sections' flags, the listed symbols and the summary, without what depends on the encoding.
properties() {
  profdata show --show-sec-info-only "$1" >sections
  sed -n '/^\(ProfileSummary\|NameTable\)Section/{s/compressed,\?//; s/ - .*Flags//p}' sections
  # llvm-profdata crashes if asked for a list that is not there.
  if grep -q 'SymbolListSection.*Size: [1-9]' sections; then
    profdata show --show-prof-sym-list --function=none "$1"
  fi
  profdata show --detailed-summary --function=none "$1"
}

# same VIEW FORMAT FILE
same() {
  sprof convert "$3" -o native && sprof convert native -o back --to "$2" &&
    "$1" "$3" >before && "$1" back >after && test -s before && cmp before after
}

cat >plain.txt <<'END'
main:300:5
 1: 10
 2.3: 20 bar:9 _ZL3foov.__uniq.123:7
 2.67108867: 2
 65535: 4
 4: inl:50
  1: 40
  2.1: deep:3
   0: 3
   !Attributes: 2
 4: other:0
bar:7:7
 0: 7
END
cat >contexts.txt <<'END'
[main:3.1 @ foo:2 @ bar]:30:4
 1: 30
 !Attributes: 1
[main]:20:1
 3.1: 2 foo:2
[other:1 @ bar]:10:3
 1: 10
END
printf 'main\nbar\nidle\n' >symbols.txt

for text in plain contexts; do
  check "$text text" same as_text llvm-text $text.txt
  for options in '' --compress-all-sections --use-md5 '--use-md5 --compress-all-sections' \
    --gen-partial-profile --prof-sym-list=symbols.txt; do
    read -ra words <<<"$options"
    profdata merge --extbinary "${words[@]}" $text.txt -o made
    check "$text extensible $options" same as_text llvm-binary made
    check "$text extensible $options keeps its properties" same properties llvm-binary made
  done
done
profdata merge --binary plain.txt -o raw
check "raw binary" same as_text llvm-binary raw

printf 'main:5:1\n 1: 5\n !CFGChecksum: 99\n' >probes.txt
profdata merge --extbinary probes.txt -o probes
check "pseudo-probes are refused" exits 1 'probes: a pseudo-probe profile' sprof convert probes -o x

data=$SHARED/data
needs "$data"
for file in "$data"/{android,cachyos}/*.afdo "$data"/autofdo/*prof "$data"/*/clang.profile; do
  check "${file##*/}" same as_text llvm-binary "$file"
done
check "libsqlite.afdo as text" same as_text llvm-text "$data/android/libsqlite.afdo"
for file in "$data"/{android/liblog,cachyos/perf-v3}.afdo; do
  check "${file##*/} keeps its properties" same properties llvm-binary "$file"
done
