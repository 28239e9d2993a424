#!/bin/bash
# The report in a browser: its figures against known counts, its addresses, keys, looks and filter.
# shellcheck source=gcc-tests/lib/browser.sh
source "$SPROF_SOURCE/gcc-tests/lib/browser.sh"
needs chromium valgrind

cp "$INPUTS/report/known.c" .
eval "$GCC -O2 $(sprof flags --cc "$GCC") known.c -o known"
sprof record --exact -o known.sprof -- ./known
eval "$GCC -O2 $(sprof flags --cc "$GCC" known.sprof) known.c -o built"
sprof report known.sprof -o known.html --binary built
try wide known.html 'tryFigures, tryAddresses, tryLinks, tryKeys, tryLooks' --window-size=1400,800
try "narrow and dark" known.html 'tryKeys, tryLooks' --window-size=500,700 --blink-settings=preferredColorScheme=0

rank=$(data_of known.html | jq '[.functions[].name] | index("main")')
render "known.html#f=$rank&line=4&tab=Calls&q=seldom"
check "a copied address gives the line" grep -q 'id="line4"[^>]*aria-current="true"' dom
check "and the tab" grep -q 'aria-pressed="true">Calls<' dom
check "a hot call says why it stayed" grep -qF 'Build: not inlining choose: it is marked noinline' dom
check "and another that it was inlined" grep -qF 'Build: inlined note' dom

sed -i 's/^    choose(i);.*/    sink++;\n    if (sink)\n      rare++;\n&/' known.c
sprof report known.sprof -o edited.html
render "edited.html#f=$rank"
check "edited source gets a warning" grep -q 'known.c has changed since it was profiled' dom

needs "$SHARED/data/android/libbinder.afdo"
sprof report "$SHARED/data/android/libbinder.afdo" -o binder.html
try "a large C++ profile" binder.html 'tryFilter, tryLinks'
