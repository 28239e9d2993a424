# shellcheck shell=bash
# Runs the recipe in docs/fleet.md: two versions of a service on two machines, with MinIO between.
# shellcheck source=gcc-tests/lib/fleet.sh
source "$SPROF_SOURCE/gcc-tests/lib/fleet.sh"
needs minio rclone
top=$PWD
export MINIO_ROOT_USER=tester MINIO_ROOT_PASSWORD=not-a-secret MINIO_UPDATE=off MINIO_BROWSER=off
export RCLONE_CONFIG_STORE_{TYPE=s3,PROVIDER=Minio,ENDPOINT=http://127.0.0.1:9000}
export RCLONE_CONFIG_STORE_{ACCESS_KEY_ID=$MINIO_ROOT_USER,SECRET_ACCESS_KEY=$MINIO_ROOT_PASSWORD}
export RCLONE_CONFIG=/dev/null CC=$GCC SLICE=2
unset AWS_CA_BUNDLE
minio server --quiet --address 127.0.0.1:9000 objects >minio.log 2>&1 &
eventually rclone mkdir store:sprof 2>/dev/null

# recipe N: the Nth block of commands.
recipe() {
  awk -v wanted="$1" '/```/ { inside = /```sh/; blocks += inside; next } inside && blocks == wanted' \
    "$SPROF_SOURCE/docs/fleet.md" >"$top/block$1"
  echo "$top/block$1"
}
follow() { bash -e "$(recipe "$1")"; }

# A PID namespace stands for a machine, which has only the stripped program.
serve() {
  mkdir -p "$top/machine$1" && cd "$top/machine$1" && strip "$top/release$1/app" -o app
  # shellcheck disable=SC2016 # for the inner shell
  unshare --fork --pid --mount-proc bash -ec '. "$1"; while ((SECONDS < 7)); do ./app "$2" >/dev/null; done; kill $!; wait $!' \
    - "$(recipe 2)" "$SPROF_SOURCE/examples/train.lisp" && follow 3
}

for VERSION in 1 2; do
  mkdir release$VERSION
  cp "$SPROF_SOURCE/examples/lisp.c" release$VERSION/app.c
  echo 'app: app.c' >release$VERSION/Makefile
  ((VERSION == 1)) || sed -i '1i /* moved */\nint added;' release2/app.c
  (cd release$VERSION && export VERSION && follow 1)
done

for DAY in monday tuesday; do
  export DAY
  for VERSION in 1 2; do
    check "$DAY: version $VERSION is recorded and uploaded" serve $VERSION
  done
  cd "$top/release2" || exit
  echo cut off | rclone rcat store:sprof/slices/$DAY/damaged.raw
  check "$DAY: the slices become a profile" follow 4
  check "$DAY: of both builds" json '[.builds[] | select(.name == "app")] | length == 2' sprof show --json fleet.sprof
  [[ $DAY == tuesday ]] || check "the program is built from it, and checked" follow 5
done
check "and works" cmp <(./app "$SPROF_SOURCE/examples/train.lisp") <(../release1/app "$SPROF_SOURCE/examples/train.lisp")
cp app.profile before
check "the profile is refreshed" follow 6
check "the same work has not drifted" json '.refresh | not' sprof diff --json before latest.sprof
changed() { diff before "$1" | grep -c '^>'; }
sprof convert latest.sprof --to text -o plain
check "and the diff is less than half of a new text's" test $((2 * $(changed app.profile))) -lt "$(changed plain)"
