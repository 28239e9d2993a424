# A backtracking matcher of regular expressions: one huge function.
package=pcre2 cppflags='-Isrc -DHAVE_CONFIG_H -DPCRE2_CODE_UNIT_WIDTH=8'
prepare() {
  ./configure --disable-jit >/dev/null && cp src/pcre2_chartables.c.dist src/pcre2_chartables.c
  python3 "$workloads/records.py" text 1 350000 >train.txt
  python3 "$workloads/records.py" text 2 80000 >ref.txt
}
sources() { ls src/pcre2_*.c src/pcre2grep.c | grep -v 'dftables\|fuzz\|jit_m\|jit_test\|printint\|ucptables'; }
train() { printf '%s ' "$exe" -c -e '(\w+)\s+\1\b' -e '[a-f]{3,}(?:sh|th)\w*\d' -e '^\d+7\s.*(in|on)[^aeiou]+t$' "$src/train.txt"; }
ref() { printf '%s ' "$exe" -c -e '\b(\w)(\w)\w*\2\1\s\d' -e '(?:[aeiou]\w){4,}\.com' -e '^\d+3\s.*(at|es)[^rst]+e$' "$src/ref.txt"; }
