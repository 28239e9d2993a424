# shellcheck shell=bash
# The text of perf script and of AutoFDO gives what their perf.data does, and --event chooses.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
needs perf
export HOME=$PWD
build app service -DWORK=own_work -Wl,--build-id
build fixed service -DWORK=own_work -no-pie
sample() { perf record -qN -o "$1" "${@:3}" -- "./$2" 500; }
sample plain.data app -e cpu-clock:u || needs "perf events"

# agrees DATA BINARY OPTION...: the options are those of perf script.
agrees() {
  perf script -i "$1" "${@:3}" >text && sprof convert "$1" --binary "$2" -o direct &&
    sprof convert text --binary "$2" -o by-text && json '.overlap > 99' sprof diff --json direct by-text
}
check "the usual fields" agrees plain.data app
check "with a header and mappings" agrees plain.data app --header --show-mmap-events --show-task-events
check "addresses and mappings alone" agrees plain.data app -F ip --show-mmap-events
perf script -i plain.data -F ip >bare
check "bare addresses of a movable program are refused" exits 1 'show-mmap-events' sprof convert bare --binary app -o none
sample fixed.data fixed -e cpu-clock:u
check "those of a fixed one are not" agrees fixed.data fixed -F ip
sample chains.data app -e cpu-clock:u -g
check "call chains" agrees chains.data app
check "call chains with mappings" agrees chains.data app --show-mmap-events
sed 's/$/\r/' text >crlf
check "text with CRLF, from a pipe" cmp by-text <(sprof convert - --binary app -o - <crlf)

sample two.data app -e cpu-clock/period=4000000/u -e task-clock/period=1000000,name=fine/u
perf script -i two.data >two.text
perf inject -i two.data -o - | cat >two.pipe
for input in two.{data,text,pipe}; do
  for event in cpu-clock fine; do
    check "$input: --event $event" json ".samples == $(grep -c " $event" two.text)" \
      sprof show --json <(sprof convert "$input" --event $event -o -)
  done
  check "$input: an unknown event" exits 1 'its events are: .*fine' sprof convert "$input" --event cycles -o none
done

needs sample_merger
"$GCC" -O1 "$INPUTS/step-branches.c" -o step-branches -lZydis
"$GCC" -O2 -g -Wl,-z,now "$INPUTS"/stepped{,-twin}.c -o stepped
./step-branches stacks.data ./stepped || needs "the right to trace"
check "branch stacks" agrees stacks.data stepped -F ip,brstack --show-mmap-events
sample_merger --profile stacks.data --binary stepped --output_file ranges
sprof convert ranges --binary stepped -o by-ranges
check "AutoFDO's ranges" json '.overlap > 99' sprof diff --json direct by-ranges
check "which need their binary" exits 1 'with --binary' sprof convert ranges -o none
head -n -1 ranges >short
check "and their end" exits 1 'cut off' sprof convert short --binary stepped -o none
