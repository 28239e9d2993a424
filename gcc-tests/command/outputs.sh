# shellcheck shell=bash
# What an output may replace, and what becomes of the work when it may not.
# shellcheck source=gcc-tests/lib/command.sh
source "$SPROF_SOURCE/gcc-tests/lib/command.sh"

printf 'main:900:1\n 1: 900\n' >input
sprof convert input -o good
sprof convert good --to text -o good.text

cp "$(type -P true)" program
echo 'int main(void) {}' >source.c
printf '<!DOCTYPE html>\n<title>Home</title>\n' >index.html
printf '12:30:45\n12:31:02\n' >clock.log
printf 'started at 12:30:45\nstopped\n' >run.log
printf 'steps:\n 1: build\n' >steps.yaml
printf 'PERFILE2 and so on' >perf.data
ln -s source.c link

# spares FILE COMMAND...: the command refuses that output, which stays as it was.
spares() {
  cp "$1" before
  exits 1 "$1 is not a .*would be lost" sprof "$2" -o "$1" "${@:3}" && cmp "$1" before
}
for file in program source.c index.html clock.log run.log steps.yaml perf.data link; do
  check "convert spares $file" spares "$file" convert good
  check "merge spares $file" spares "$file" merge good good
  check "report spares $file" spares "$file" report good
  check "record spares $file" spares "$file" record touch ran
done
check "record --exact spares a program" spares program record --exact touch ran
check "record -p spares a program" spares program record -p $$ --duration 0.1
check "report spares a profile" spares good.text report good
check "a refusal comes before the work" test ! -e ran -a -z "$(find . -name '*.new*')"

replaces() { sprof convert input -o "$1" && cmp "$1" good; }
for format in sprof text afdo2 afdo3 llvm-text llvm-binary; do
  sprof merge good good --to $format -o whole
  head -c -3 whole >short
  check "a profile as $format is replaced" replaces whole
  check "also if it is cut off" replaces short
done
tr -d '\r' <good >mangled
check "a profile whose line ends were converted is replaced" replaces mangled
touch empty
check "so is an empty file" replaces empty
cp input same
sprof convert same -o same
check "converting in place" cmp same good
sprof report good -o page 2>/dev/null
check "a page replaces a page" sprof report good -o page
check "a profile does not" spares page convert good

mkdir folder
ln -s ../target folder/dangling
check "a link to a file that is yet to be made is followed" replaces folder/dangling
chmod 640 target
check "as is one to a profile" replaces folder/dangling
check "which keeps the link and the mode" test -L folder/dangling -a "$(stat -c %a target)" = 640

echo first >log
sprof convert good --to text -o /dev/stdout >>log
check "standard output is added to" cmp log <(echo first && cat good.text)
{ echo first && sprof convert good --to text -o /dev/stdout && echo last; } >log
check "and keeps its place" cmp log <(echo first && cat good.text && echo last)
check "a descriptor for reading is no way round" spares /dev/fd/7 convert good 7<source.c
check "- is standard output" cmp <(sprof merge good -o /dev/stdout) <(sprof merge good -o -)
check "a pipe takes a profile" cmp good <(sprof convert input -o /dev/stdout)
check "so does /dev/null" sprof convert input -o /dev/null

# meanwhile OUTPUT COMMAND...: runs the command after convert has checked its output.
meanwhile() {
  rm -f slow
  mkfifo slow
  { "${@:2}" && cat input; } >slow &
  sprof convert slow -o "$1"
}
check "an output that is taken meanwhile" \
  exits 1 'would be lost.*the result is in late.new$' meanwhile late cp source.c late
check "stays" cmp late source.c
check "and so does the result" cmp late.new good
mkdir gone
check "a folder that is removed meanwhile" \
  exits 1 'No such.*the result is in late.new2$' meanwhile gone/late rmdir gone
check "does not lose it either" cmp late.new2 good
