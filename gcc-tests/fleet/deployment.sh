# shellcheck shell=bash
# The static recorder, the systemd unit, the Containerfile and the DaemonSet, by their real tools.
# shellcheck source=gcc-tests/lib/fleet.sh
source "$SPROF_SOURCE/gcc-tests/lib/fleet.sh"
files=$SPROF_SOURCE/integration/fleet
static=$SPROF_BUILD/static/sprof
needs "$static" systemd-analyze strace
check "the static build needs no library" lacks 'INTERP|DYNAMIC' readelf -l "$static"
build service service -DWORK=served_work -Wl,--build-id
./service 600000 &

sed "s|/usr/local/bin/sprof|$static|" "$files/sprof-record.service" >sprof-record.service
check "systemd accepts the unit" exits 0 '^$' systemd-analyze verify ./sprof-record.service
setting() { sed -n "s/^$1=//p" sprof-record.service; }
read -ra command < <(setting ExecStart)
capabilities=$(setting AmbientCapabilities | sed 's/CAP_/+/g; s/ /,/g' | tr '[:upper:]' '[:lower:]')
mkdir -m 777 /run/slices
cp "$static" /run/sprof

has_bursts() {
  sprof convert "$1" --binary service -o profile && holds profile served_work &&
    json '.sources == ["bursts"]' sprof show --json profile
}

# works_with CAPABILITIES PREFIX...: the unit's command, as an ordinary user, records root's process.
works_with() {
  rm -f /run/slices/*
  setpriv --reuid=65534 --regid=65534 --clear-groups --no-new-privs --inh-caps="$1" --ambient-caps="$1" \
    "${@:2}" /run/sprof "${command[@]:1}" -o /run/slices --duration 2 --overhead 10 && has_bursts /run/slices
}
check "its command works with its capabilities" works_with "$capabilities"
fails_without() { ! works_with "${capabilities/,+$1/}"; }
check "but not without CAP_SYS_PTRACE" fails_without sys_ptrace
check "nor without CAP_DAC_READ_SEARCH" fails_without dac_read_search

allowed() {
  local name
  for name; do
    if [[ $name == @* ]]; then
      # shellcheck disable=SC2046 # one word on each line
      allowed $(systemd-analyze syscall-filter "$name" | sed '1d; /#/d')
    else
      echo "$name"
    fi
  done
}
strace -fo calls "${command[@]}" -o traced --duration 1 --every 0.3 --keep 1
read -ra filter < <(setting SystemCallFilter)
check "its filter allows each system call that the recorder makes" diff /dev/null \
  <(comm -23 <(sed -nE 's/^[0-9]+ +([a-z0-9_]+)\(.*/\1/p' calls | sort -u) <(allowed "${filter[@]}" | sort -u))

needs buildah
buildah() { command buildah --root "$PWD/images" --runroot /run/images --storage-driver vfs "$@"; }
check "the container builds" buildah build --isolation chroot --pull-never -t sprof -f "$files/Containerfile" "${static%/*}"
root=$(buildah mount "$(buildah from --pull-never sprof)")
mapfile -t command < <(buildah inspect --type image sprof | jq -r '.OCIv1.config | (.Entrypoint + .Cmd)[]')
mkdir "$root/proc"
mount -t proc none "$root/proc"
check "its command records a process outside it" chroot "$root" "${command[@]}" --duration 2 --overhead 10
check "by bursts" has_bursts "$root/slices"

needs etcd kube-apiserver kubectl openssl
etcd --data-dir etcd 2>etcd.log &
openssl genrsa -out key 2048
echo secret,tester,1,system:masters >tokens
kube-apiserver --etcd-servers=http://127.0.0.1:2379 --cert-dir=certificates --bind-address=127.0.0.1 \
  --advertise-address=10.0.0.1 --endpoint-reconciler-type=none --service-cluster-ip-range=10.1.0.0/24 --token-auth-file=tokens \
  --service-account-{key,signing-key}-file=key --service-account-issuer=https://localhost 2>server.log &
kube() { kubectl --server=https://127.0.0.1:6443 --insecure-skip-tls-verify --token=secret "$@"; }
eventually kube get namespace default 2>/dev/null
check "Kubernetes' API server accepts the DaemonSet" kube create --validate=strict -f "$files/daemonset.yaml"
