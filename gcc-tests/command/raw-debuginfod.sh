# shellcheck shell=bash
# Binaries come from a real debuginfod, each once, in a network that has only a loopback device.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
needs debuginfod ip curl
enter_namespaces --net --pid --mount-proc
ip link set lo up
mkdir store
build app service -DWORK=served_work -g -Wl,--build-id
objcopy --only-keep-debug app store/app.debug
strip app -o store/app
cp store/app app
sprof record --raw --every 0.1 -o slices -- ./app 600
id=$(readelf -n app | sed -n 's/.*Build ID: //p')
rm app

debuginfod -v -d :memory: -p 8002 -F store 2>log &
has() { curl -sfo /dev/null --noproxy '*' "http://127.0.0.1:8002/buildid/$id/$1"; }
eventually has debuginfo
eventually has executable
requests() { grep -c "GET /buildid/$id/$1 200" log; }
check "slices are converted with the server's files" env -u http_proxy DEBUGINFOD_URLS=http://127.0.0.1:8002 \
  DEBUGINFOD_CACHE_PATH="$PWD/cache" sprof convert slices -o profile
check "by their block map" grep -q '^body served_work keys=map' <(sprof convert profile --to text -o -)
check "each of which was fetched once" test "$(requests executable) $(requests debuginfo)" = '2 2'
