#!/bin/bash
# sprof report: the page's data, and what a browser makes of it.
# shellcheck source=gcc-tests/lib/browser.sh
source "$SPROF_SOURCE/gcc-tests/lib/browser.sh"

# Two files of one name, and names and text that would be markup.
mkdir -p tree/x tree/y
printf '\xef\xbb\xbfint step(void) {\r\n\treturn 1; // </script><img src=x> <!-- \r\n}' >tree/x/util.c
printf 'int step(void) {\n  return 2;\n}\n' >tree/y/util.c
echo private >outside.c
cat >odd.txt <<END
sprof-profile 1
body step keys=gcc file=x/util.c line=1
function step
at 1 900
end
body _Zlt1AS_ keys=gcc file=y/util.c line=1
function _Zlt1AS_
at 1 90
end
body "</script><img>" keys=gcc file=../outside.c line=1
function "</script><img>"
at 0 9
end
body absolute keys=gcc file="$PWD/outside.c" line=1
function absolute
at 0 1
end
end-of-profile
END

check "missing source is told" exits 0 '4 of 4 source files.*--source' sprof report odd.txt -o none.html
(cd tree && sprof report ../odd.txt -o ../here.html)
sprof report odd.txt -o odd.html --source tree/x --source tree/y
check "source is found by its tail, as people save it" holds odd.html '
  [.functions[0:2][].detail.source.lines] ==
  [["int step(void) {", "        return 1; // </script><img src=x> <!--"],
   ["int step(void) {", "  return 2;"]]'
check "and from the current folder" \
  holds here.html '.functions[1].detail.source.lines[1] == "  return 2;"'
check "a profile's paths do not lead out of that folder" lacks private cat here.html
sed 's|x/util.c|util.c|' odd.txt >vague.txt
sprof report vague.txt -o vague.html --source tree
check "of two files that fit equally, neither is shown" \
  holds vague.html '.functions[0].detail | has("source") | not'
check "text is no markup" lacks '<img' cat odd.html

check "no output is wrong usage" exits 2 -o sprof report odd.txt
check "a file that is no profile" exits 1 outside.c sprof report outside.c -o bad.html
check "a missing source folder" exits 1 absent sprof report odd.txt -o bad.html --source absent
check "a missing binary" exits 1 absent sprof report odd.txt -o bad.html --binary absent
check "failures leave no page" test ! -e bad.html

needs valgrind
cat >app.c <<'END'
volatile int sink;
static inline __attribute__((always_inline)) void note(int value) {
  if (value < 250)
    sink = value;
}
int main(void) {
  for (int i = 0; i < 1000; i++)
    note(i);
  for (int i = 0; i < 250; i++)
    note(sink);
}
END
eval "$GCC -O2 $(sprof flags --cc "$GCC") app.c -o app"
sprof record --exact -o app.sprof -- ./app
eval "$GCC -O2 $(sprof flags --cc "$GCC" app.sprof) app.c -o built"
sprof report app.sprof -o app.html --binary built
sprof report app.sprof -o stale.html --binary app
check "each instance has its own counts" holds app.html '
  .functions[] | select(.name == "note") | .detail |
  .sum.entries == 1250 and [.instances[] | [.entries, .callers[0].offset]] == [[1000, 2], [250, 4]]'
check "calls and variables are ranked" holds app.html '
  .calls[0].count == 1000 and .variables[0].name == "sink"'
check "a fresh build matches" holds app.html '.verdict.samples.matched > 99'
check "one without the profile drops it, and says why" holds stale.html '
  .verdict | .samples.dropped == 100 and (.bodies[0].reason | length > 0)'

source_of() { echo ".functions[] | select(.name == \"$1\") | .detail.source | $2"; }
mkdir moved edited
sed '1i // Two more\n// lines.' app.c >moved/app.c
sprof report app.sprof -o moved.html --source moved
check "its functions are followed" holds moved.html "$(source_of main '.line == 8 and .changed == null and (.lines[0] | test("int main"))')"
sed 's/^    note(i);/    {\n&\n    }/; s/^    note(sink)/note(sink)/' app.c >edited/app.c
check "an edit is told" exits 0 'source of 1 functions has changed' sprof report app.sprof -o edited.html --source edited
check "and no text is shown past it" holds edited.html "$(source_of main '.changed != null and (.lines | length) == .changed and .changed <= 3')"
check "other functions are shown whole" holds edited.html "$(source_of note '.changed == null')"

sed 's/^at 1 90$/at 1 2700/' odd.txt >later.txt
sprof report odd.txt later.txt -o changes.html
check "two profiles give what grew and shrank" holds changes.html '
  .changes | .title == "odd.txt" and ([.rows[0:2][] | [.name, (.before, .after | round)]] | sort) ==
  [["operator<(A, A)", 9, 75], ["step", 90, 25]]'
check "three are wrong usage" exits 2 'too many' sprof report odd.txt odd.txt odd.txt -o bad.html

needs chromium
render 'changes.html#tab=Shrank'
check "the browser lists what shrank" grep -qF '<b>−65.1</b><span>step</span>' dom
render odd.html
check "the browser shows source as text" grep -qF '// &lt;/script&gt;&lt;img src=x&gt; &lt;!--' dom
check "and names" grep -qF '<span>operator&lt;(A, A)</span>' dom
check "even this one" grep -qF '<span>&lt;/script&gt;&lt;img&gt;</span>' dom
rank=$(data_of app.html | jq '[.functions[].name] | index("note")')
render "app.html#f=$rank&i=0&tab=Variables"
check "an instance has its branch shares" grep -qF '>75% to line 5, 25% to line 4<' dom
check "and its graph" grep -q '<svg.*>line 4</text><text[^>]*>250<' dom
check "the check is shown" grep -qF '100.0% matched' dom
check "the address picks a list" grep -qF '<span>sink</span>' dom
