#!/bin/bash
# minimal-root.sh FOLDER COMMAND...: installs a minimal Debian 12 in FOLDER/root, and there runs
# `tools/bootstrap COMMAND` for each command, on a copy of the source. Fails if one does, or if a
# test lacked a tool. The downloads and the tests' results stay in FOLDER, and after a failure the
# root does too.
set -euo pipefail
folder=$(realpath -m "$1")
root=$folder/root
cd "$(dirname "$(realpath "$0")")/.."
PATH=$PATH:/usr/sbin:/sbin

fail() {
  echo "minimal-root: $1" >&2
  exit 1
}

# Every mount and every process ends with these namespaces.
if (($$ != 1)); then
  command -v debootstrap >/dev/null || fail "debootstrap is missing; run 'tools/bootstrap install root'"
  mkdir -p "$folder/archives"
  enter=(unshare --mount --propagation private --pid --kill-child --mount-proc)
  ((EUID == 0)) || enter=(sudo "${enter[@]}")
  exec "${enter[@]}" make/minimal-root.sh "$folder" "${@:2}"
fi

# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Component: main' | sed -n 1p)
[[ $mirror ]] || fail "apt knows of no Debian mirror; run 'apt-get update'"
eval "$(apt-config shell http_proxy Acquire::http::Proxy https_proxy Acquire::https::Proxy)"
environment=(env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin
  ${http_proxy:+"http_proxy=$http_proxy"} ${https_proxy:+"https_proxy=$https_proxy"})

echo "Installing a minimal Debian in $root"
rm -rf --one-file-system "$root" "$folder"/sprof.{sum,log}
"${environment[@]}" debootstrap --variant=minbase --cache-dir="$folder/archives" \
  bookworm "$root" "$mirror" >"$folder/debootstrap.log" ||
  fail "debootstrap failed; see $folder/debootstrap.log"
cp /etc/hosts "$root/etc"
# No package may start a service.
printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/no-sync"
mkdir -p "$root"/{root/sprof,dev/pts,dev/shm}
tar -c --anchored --exclude=./.git --exclude=./build --exclude="./${folder#"$PWD"/}" . |
  tar -x --no-same-owner -C "$root/root/sprof"

# Under chroot, unlike pivot_root, the kernel would refuse the tests a user namespace.
in_root() {
  # shellcheck disable=SC2016
  "${environment[@]}" unshare --mount sh -ec '
    mount --bind "$1/root" "$1/root"
    cd "$1/root"
    mount --bind ../archives var/cache/apt/archives
    mount -t proc proc proc
    mount -t sysfs -o ro sysfs sys
    mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
    mount -t tmpfs tmpfs dev/shm
    pivot_root . mnt
    umount --lazy /mnt
    cd /root/sprof
    shift
    exec "$@"' sh "$folder" "$@" </dev/null
}

failed=()
for command in "${@:2}"; do
  echo "== tools/bootstrap $command"
  in_root tools/bootstrap "$command" || failed+=("'tools/bootstrap $command' failed")
done

if [[ -e $root/root/sprof/build/check/sprof.sum ]]; then
  cp "$root"/root/sprof/build/check/sprof.{sum,log} "$folder"
  # A tool is named by one word. The outside data in shared/ is no package's.
  lacks_tool='^UNSUPPORTED: .*needs [a-z/][^ ]*$'
  echo "== Unsupported for other reasons than a missing tool"
  awk -v tool="$lacks_tool" '/^UNSUPPORTED: / && ($0 !~ tool || /\/shared\//)' "$folder/sprof.sum"
  echo "== Unsupported for lack of a tool"
  if grep "$lacks_tool" "$folder/sprof.sum" | grep -v /shared/; then
    failed+=("tools/bootstrap does not install all that the tests need")
  fi
fi
((${#failed[@]} == 0)) || fail "$(printf '%s; ' "${failed[@]}")see $folder"
rm -rf --one-file-system "$root"
echo "The package lists are complete."
