# shellcheck shell=bash
# A profile that is kept up to date: fading, damaged inputs, drift, and a small diff.
# shellcheck source=gcc-tests/lib/command.sh
source "$SPROF_SOURCE/gcc-tests/lib/command.sh"

# profile FILE DAY NAME=COUNT...: DAY may be empty.
profile() {
  local item
  {
    echo sprof-profile 3
    for item in "${@:3}"; do echo "body ${item%=*} keys=gcc file=a.c line=${LINE:-1}"; done
    for item in "${@:3}"; do printf 'function %s sources=bursts\nat 1 %s\nend\n' "${item%=*}" "${item#*=}"; done
    [[ -z $2 ]] || printf 'recorded 2027-01-%sT00:00:00Z 2027-01-%sT01:00:00Z\n' "$2" "$2"
    echo "build app id$2 1000"
    echo end-of-profile
  } >"$1"
}
counts() { json "[.hottest_functions[] | {(.name): .count}] | add == $2" sprof show --json "$1"; }

profile first 01 f=8000000000 gone=1
profile second 08 f=800000000 g=800
profile third 15 h=80
sprof merge --half-life 7 first second third -o all
check "counts halve with each half-life before the newest" counts all '{f: 2400000000, g: 400, h: 80}'
check "functions that have faded are dropped" json '.functions == 3' sprof show --json all
check "the period covers all, and builds fade too" json '[.recorded.since, .recorded.until, .builds[].total] ==
  ["2027-01-01T00:00:00Z", "2027-01-15T01:00:00Z", 250, 500, 1000]' sprof show --json all
sprof merge --half-life 7 second <(cat first) -o part
sprof merge --half-life 7 third part -o tree
check "merging as a tree gives the same" cmp all tree
profile undated '' u=400
touch -d 2027-01-01T01:00:00Z undated
check "a profile without a time goes by its file's" exits 0 'undated does not say' sprof merge --half-life 7 undated third -o out
check "and fades" counts out '{u: 100, h: 80}'
sed 's/^recorded 2027-01-15/recorded 2028-01-15/' third >backward
check "times must be in order" exits 1 'line .*the earlier one first' sprof show backward

head -n -1 second >short
for fading in '' --half-life=7; do
  sprof merge $fading first third -o good
  check "bad inputs are named $fading" exits 0 'skipped: short.*skipped: missing' \
    sprof merge $fading --skip-bad first short missing third -o out
  check "and leave no trace $fading" cmp good out
  check "all bad is an error $fading" exits 1 'no input could be read' sprof merge $fading --skip-bad short missing -o none
done

profile used 01 f=6000 g=3000 h=1000
profile alike 08 f=50000 g=38000 h=12000
profile moved 08 f=5000 g=1000 h=2500 new=1500
check "noise is no drift" json '.overlap < 95 and .drift == 0 and (.refresh | not)' sprof diff --json used alike
check "new work is" json '.drift == 20 and .refresh' sprof diff --json used moved

sprof convert used --to text -o before
changes() { diff before after | grep -E '^[<>] +at ' | xargs; }
LINE=5 profile shifted 08 f=50000 g=38000 h=12000
sprof merge shifted --baseline before --to text -o after
check "a refresh without drift changes no count, even if functions have moved" test "$(changes)" = ''
check "but has their new lines" grep -q '^body f .*line=5' after
sprof merge moved --baseline before --to text -o after
check "otherwise it changes only what drifted" test "$(changes)" = '< at 1 3000 > at 1 1000 < at 1 1000 > at 1 2500 > at 1 1500'
