# shellcheck shell=bash
# Raw recordings of several builds become one profile, on a machine that has the debug files.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
mkdir -p slices store/{old,new} deployed
for version in old new; do
  build store/$version/app service -DWORK=${version}_work -Wl,--build-id
  strip store/$version/app -o deployed/app
  for host in 1 2; do
    sprof record --raw -o slices/$version-$host -- deployed/app 300
  done
done
rm deployed/app
id_of() { readelf -n "$1" | sed -n 's/.*Build ID: //p'; }

check "folders of slices and of binaries make a profile" sprof convert slices --binary store -o all
check "with both versions" holds all old_work new_work
check "which knows its builds" json "[.builds[] | select(.name == \"app\") | .build_id] | sort ==
  ([\"$(id_of store/old/app)\", \"$(id_of store/new/app)\"] | sort)" sprof show --json all
check "its time" json "(.recorded.until | fromdate) - $(date +%s) | fabs < 600" sprof show --json all
check "and its notes" json 'any(.notes[]; .name == "size" and .value == 24)' sprof show --json --notes all
export SPROF_DEBUG_PATH=$PWD/store
samples=$(for slice in slices/*; do sprof show --json "$slice"; done | jq -s 'map(.samples) | add')
check "and all samples" json ".samples == $samples" sprof show --json all
taskset -c "$(sed -nE 's/^Cpus_allowed_list:.([0-9]+).*/\1/p' /proc/self/status)" \
  sprof convert slices/{old-2,new-2,new-1,old-1} -o again
check "order and threads make no difference" cmp all again
check "the output cannot be among the inputs" exits 1 'among the inputs' sprof convert slices -o slices/sum

head -c -20 slices/old-1 >short
{ head -c 100 slices/old-1 && echo -n '!!' && tail -c +103 slices/old-1; } >spoilt
{ head -c 8 slices/old-1 && printf '\2' && tail -c +10 slices/old-1; } >future
check "a cut-off file is an error" exits 1 'short: .*cut off' sprof convert slices short -o none
check "so is a damaged one" exits 1 'spoilt: .*damaged' sprof convert spoilt -o none
check "and a newer version" exits 1 'version 2.*newer sprof' sprof convert future -o none
check "--skip-bad names them" exits 0 'skipped: short.*skipped: spoilt' sprof convert --skip-bad slices short spoilt -o rest
check "and adds nothing of them" cmp all rest
check "unless nothing is left" exits 1 'no input could be read' sprof convert --skip-bad short spoilt -o none
check "merge points to convert" exits 1 "sprof convert" sprof merge slices/old-1 -o none
check "a raw recording does not replace a profile" exits 1 'not a raw recording' sprof record --raw -o all true

unset SPROF_DEBUG_PATH
check "a missing binary is named, with its share" exits 0 "[0-9]% of the samples are left out.*$(id_of store/old/app)" \
  sprof convert slices --binary store/new -o half
check "and so are builds with a small share" exits 0 "not found:.*% +$(id_of store/old/app)" \
  sprof --param symbolize.notable-share=0.9 convert slices/old-1 slices/new-{1,2} --binary store/new -o half
