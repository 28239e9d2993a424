# shellcheck shell=bash
# Text inputs mean the same however they were saved, and LLVM's counts of virtual tables are skipped.
# shellcheck source=gcc-tests/lib/command.sh
source "$SPROF_SOURCE/gcc-tests/lib/command.sh"

printf '# a comment\n_Z4sizex:40:2\n 3: 40 draw:40\n' >llvm
printf '# a comment\ntype x m\n' >rules
printf '# a comment\nllvm\n' >list
sprof convert llvm --to text -o text
sprof convert llvm -o plain
sprof convert llvm --remap rules -o renamed
check "the rule applies" grep -q _Z4sizem renamed

cr() { tr '\n' '\r'; }
crlf() { sed 's/$/\r/'; }
marked() { printf '\xef\xbb\xbf' && cat; }
utf16() { crlf | marked | iconv -f UTF-8 -t UTF-16LE; }
utf16be() { marked | iconv -f UTF-8 -t UTF-16BE; }
utf32() { marked | iconv -f UTF-8 -t UTF-32LE; }
gives() { sprof "${@:2}" -o result && cmp "$1" result; }
for form in cr crlf marked utf16 utf16be utf32; do
  for file in llvm rules list text; do $form <$file >$file.saved; done
  check "$form: LLVM's text" gives plain convert llvm.saved
  check "$form: sprof's text" gives plain convert text.saved
  check "$form: rules" gives renamed convert llvm --remap rules.saved
  check "$form: a list" gives plain merge -f list.saved
done
utf16 <llvm | head -c -1 >short
check "half a character is an error" exits 1 'not text' sprof convert short -o result

printf ' 3: vtables _ZTV3Box:30 _ZTV4Line:10 \n 4.1: vtables \n' | cat llvm - >vtables
check "virtual tables in text" gives plain convert vtables
