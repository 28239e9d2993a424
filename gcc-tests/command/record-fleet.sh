# shellcheck shell=bash
# Several processes, cgroups and all processes, in slices. The script runs in namespaces of its own,
# so that it can see and end only what it started.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
enter_namespaces --pid --mount-proc --cgroup
allows_perf || needs "perf events"
for name in first second outsider; do
  build $name service -DWORK=${name}_work -Wl,--build-id
done
fast=(--overhead 30)

lacks_function() { json "all(.hottest_functions[]; .name != \"$2\")" sprof show --json "$1"; }
has_files() { (($(find "$1" -type f 2>/dev/null | wc -l) >= $2)); }

# folder_holds FOLDER FUNCTION...
folder_holds() { sprof convert "$1" -o sum.sprof 2>/dev/null && holds sum.sprof "${@:2}"; } >/dev/null

stop() { kill "$1" && wait "$1"; }

./outsider 600000 &
outsider=$!
./first 600 &
one=$!
./second 1500 &
check "several processes are recorded until all have ended" record "${fast[@]}" -p $one -p $!
check "and are all in the profile" holds out.sprof first_work second_work
check "but no other" lacks_function out.sprof outsider_work
check "one that is missing is an error" exits 1 'no process 99999' record -p $outsider -p 99999

# all_come_and_go METHOD
all_come_and_go() {
  rm -rf all
  sprof record --all --method "$1" "${fast[@]}" --raw --every 0.3 -o all &
  local recorder=$!
  eventually folder_holds all outsider_work && { ./first 600000 & } &&
    eventually folder_holds all first_work && kill $! && stop $recorder
}
for way in events ptrace timer; do
  check "--all finds old and new processes, by $way" all_come_and_go $way
done
record --all "${fast[@]}" --duration 1
check "the recorder leaves itself out" json '[.time[].file] | index("outsider") and (index("sprof") | not)' \
  sprof show --json out.sprof

sprof record "${fast[@]}" -p $outsider --every 0.2 --keep 3 -o kept &
recorder=$!
eventually has_files kept 3
oldest=$(find kept -type f | sort | head -n 1)
touch kept/notes.sprof
eventually test ! -e "$oldest"
check "a signal ends the slices well" stop $recorder
check "--keep leaves so many slices, and other files" test "$(find kept -type f | wc -l)" = 4
rm kept/notes.sprof
check "a slice without --raw is a profile" sprof merge kept/* -o kept.sprof

for delay in 0.25 0.31 0.42; do
  sprof record "${fast[@]}" -p $outsider --raw --every 0.1 -o killed &
  eventually has_files killed 1 && sleep $delay
  kill -KILL "$(child_of $!)" $!
done
check "kills and restarts leave only whole slices" folder_holds killed outsider_work

mkdir small
mount -t tmpfs -o size=64k none small
head -c 100000 /dev/zero >small/filler 2>/dev/null || true
sprof record "${fast[@]}" -p $outsider --raw --every 0.2 -o small/slices 2>said &
recorder=$!
check "a full disk is reported" eventually grep -q 'slice is lost.*No space' said
rm small/filler
check "recording goes on when there is room" eventually folder_holds small/slices outsider_work
kill $recorder
status=0
wait $recorder || status=$?
check "and ends with a failure" test $status = 1
check "--every needs a folder" exits 1 'not a folder' sprof record -p $outsider --every 1 -o said
check "--keep needs --every" exits 2 'add --every' sprof record -p $outsider --keep 1
check "a missing cgroup is an error" exits 1 'no cgroup' sprof record --cgroup no/such

mkdir groups
group=groups/sprof-test-$RANDOM$RANDOM
{ mount -t cgroup2 none groups && mkdir $group $group/inner; } || needs "a cgroup of its own"
empty_group() { echo 1 >$group/cgroup.kill && eventually grep -q 'populated 0' $group/cgroup.events; }
trap 'empty_group; rmdir $group/inner $group' EXIT
in_group() { (echo $BASHPID >"$1/cgroup.procs" && exec "${@:2}") & }

# follows_group PREFIX...
follows_group() {
  rm -rf slices
  "$@" sprof record --cgroup $group "${fast[@]}" --raw --every 0.3 -o slices &
  local recorder=$!
  in_group $group/inner sh -c 'while ./first 5; do :; done'
  eventually folder_holds slices first_work || return
  # As when a service is started again.
  empty_group && rmdir $group/inner $group && mkdir $group $group/inner
  in_group $group ./second 600000
  eventually folder_holds slices second_work && stop $recorder && empty_group &&
    folder_holds slices && lacks_function sum.sprof outsider_work
}
check "a cgroup's short processes are seen, also after it is made anew, and no others" follows_group env
check "also without the right to sample processors" follows_group \
  setpriv --bounding-set=-perfmon,-sys_admin --inh-caps=-perfmon,-sys_admin
