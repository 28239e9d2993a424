#!/bin/bash
# `sprof flags --guess` optimizes by the learned prior, which leaves alone what GCC knows.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"

cat >code.c <<'END'
void report_error(const char *), work(int), other(int);
_Noreturn void stop(void);
int checked(int status) {
  if (status < 0) {
    report_error("the status makes no sense");
    return -1;
  }
  work(status);
  other(status);
  return 0;
}
void hinted(int x) { if (__builtin_expect(x == 7, 1)) work(x); other(x); }
void weighed(int x) { if (__builtin_expect_with_probability(x == 7, 1, 0.7)) work(x); other(x); }
void fatal(int x) { if (x > 0) stop(); other(x); }
void counted(void) { for (int i = 0; i < 40; i++) work(i); }
END
read -ra guess < <(sprof flags --guess)
compile() { "$GCC" -O2 -fchecking -c code.c -fdump-tree-optimized="$1" "${@:2}"; }
compile plain
compile guessed "${guess[@]}"

# least DUMP FUNCTION: the least probability of its ways, in hundredths of a percent.
least() { sed -nE "/^;; Function $2 /,/^}/s/.*goto .*\[([0-9]+)\.([0-9]+)%\]/\1\2/p" "$1" | sort -n | sed -E 's/^0+//; q'; }
check "an error is rarer than GCC thinks" test "$(least guessed checked)" -lt $(($(least plain checked) / 2))
for function in hinted weighed fatal counted; do
  check "$function keeps its probabilities" test "$(least guessed $function)" -eq "$(least plain $function)"
done

echo 'int sum(double x, int *p, int n) { int s = 0; for (int i = 0; i < n; i++) if (p[i]) s += (int)x; return s; }' >float.c
"$GCC" -O2 -fchecking "${guess[@]}" -c float.c -fdump-tree-ifcombine=pinned
check "a conversion that may raise an exception is pinned to its place" grep 'sprof pin' pinned

"$GCC" -O2 "$INPUTS/steps.c" -o program && ./program >expected
for more in -O0 -O1 -Os -O3 -flto -g0 -g; do
  "$GCC" -O2 -Wall -fchecking "${guess[@]}" $more "$INPUTS/steps.c" -o "program$more"
  check "$more: a program prints the same" cmp expected <("./program$more")
done
"$GCC" -O2 -fPIE -pie "${guess[@]}" -fopt-info "$INPUTS/steps.c" -o program 2>info
check "calls of the C library skip the PLT" grep 'calling strlen without the PLT' info
check "debug information changes no code" same_text program-g0 program-g
check "the program can be recorded" sprof record -o profile -- ./program-g0
read -ra both < <(sprof flags --guess profile)
"$GCC" -O2 -fchecking "${both[@]}" "$INPUTS/steps.c" -o program
check "a profile works beside it" sprof check profile program
check "Bazel gets the option too" grep -e --copt=-fplugin-arg-sprof-guess <(sprof flags --guess --bazel)

echo 'int puts(const char *); int main(int argc, char **argv) { int s = 0; for (int i = 0; i < 100; i++) if (argv[0][i % 2] == 46) s += puts(""); }' >small.c
"$GCC" -O2 -w -fprofile-generate small.c -o small && ./small >/dev/null
"$GCC" -O2 -w -fprofile-use -fplugin="$SPROF_BUILD/sprof.so" -fplugin-arg-sprof-list-examples -c small.c -o small.o >examples
check "training gets each way's count" test "$(cut -d' ' -f1,2 examples | xargs)" = '50 50 50 50'
