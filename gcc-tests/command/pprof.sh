# shellcheck shell=bash
# gperftools' profiles and pprof's, against the real profiler and the real pprof.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
profiler=$(gcc -print-file-name=libprofiler.so.0)
viewers=(/usr/lib/go*/pkg/tool/*/pprof)
needs "$profiler" "${viewers[0]}"
pprof() { HOME=$PWD PPROF_TMPDIR=$PWD "${viewers[0]}" "$@"; }
build app service -DWORK=own_work -g -Wl,--build-id
LD_PRELOAD=$profiler CPUPROFILE=legacy CPUPROFILE_FREQUENCY=250 ./app 1500 2>said
samples=$(sed -nE 's|.*/bytes = ([0-9]+)/.*|\1|p' said)

sprof convert legacy --binary app -o from-legacy
check "gperftools' file gives a profile" holds from-legacy own_work helper
check "of all its samples" json ".samples == $samples" sprof show --json from-legacy
pprof -proto -symbolize=none -output modern app legacy
gzip -dc modern >plain
for form in modern plain; do
  sprof convert $form --binary app -o from-$form
  check "pprof's $form form gives the same counts" json '.overlap == 100' sprof diff --json from-legacy from-$form
done
sprof convert modern --event cpu --binary app -o from-time
check "so do its times" json '.overlap > 95' sprof diff --json from-legacy from-time
check "an unknown kind of value is an error" exits 1 'only: samples, cpu' sprof convert modern --event heap -o none
head -c -30 modern >short
check "so is a cut-off file" exits 1 'cut off' sprof convert short -o none
head -c 100 legacy >short
check "of either form" exits 1 'cut off' sprof convert short -o none

sprof convert from-legacy --to pprof -o written
count=$(sprof show --json from-legacy | jq '.hottest_functions[] | select(.name == "own_work") | .count')
check "pprof shows the counts that sprof does" grep -E "^ *$count .* own_work$" <(pprof -top written)
check "on their lines" grep -E '^ +[0-9]+ +[0-9]+ +[0-9]+: +x = helper' \
  <(pprof -list own_work -source_path "$INPUTS/record" written)
check "sprof reads that file too" json ".hottest_functions[] | select(.name == \"own_work\") | .count == $count" \
  sprof show --json written
check "it can be written again" sprof convert from-legacy --to pprof -o written
check "but not over a profile" exits 1 'would be lost' sprof convert from-legacy --to pprof -o from-legacy
