# shellcheck shell=bash
# Sourced by the tests with daemons. These get a network with only a loopback device and a /run of
# their own, and end with the script.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
needs ip
enter_namespaces --net --pid --mount-proc --uts
ip link set lo up
hostname localhost
mount -t tmpfs none /run
unset http_proxy https_proxy HTTP_PROXY HTTPS_PROXY
export HOME=$PWD/home
mkdir home
