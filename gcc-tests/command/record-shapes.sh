# shellcheck shell=bash
# Programs of every shape are recorded whole, by an ordinary user who may not use perf events.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
build shapes shapes
build deny deny
build static library -static -DNAME=in_static
build fixed library -no-pie -DNAME=in_fixed
build first.so library -shared -fPIC -DNAME=in_first
build other.so library -shared -fPIC -DNAME=in_other
build first-plain.so library -shared -fPIC -DNAME=in_first -Wl,--build-id=none
build other-plain.so library -shared -fPIC -DNAME=in_other -Wl,--build-id=none
become_ordinary_user
as_user+=(./deny perf_event_open --)
"${as_user[@]}" mkdir own
"${as_user[@]}" cp shapes static ./*.so own

check "a static program" records in_static ./static
check "a program at a fixed address" records in_fixed ./fixed
check "500 threads" records 'in_thread in_main' ./shapes threads
check "a thread that outlives main" records in_thread ./shapes leaderless
check "a daemon" records in_child ./shapes orphan
check "vfork" records 'in_child in_static in_main' ./shapes vfork ./static
check "exec" records 'in_main in_fixed' ./shapes exec ./fixed
check "exec among busy threads" records in_thread ./shapes thread-exec 30
check "libraries that replace each other" records 'in_first in_other' \
  ./shapes libraries own/first.so in_first own/other.so in_other
check "and the same without build IDs" records 'in_first in_other' \
  ./shapes libraries own/first-plain.so in_first own/other-plain.so in_other
check "a program that is replaced on disk" records in_main own/shapes replace own/static own/shapes
check "generated code" records in_main ./shapes generated
check "shared and device mappings" records mappings ./shapes mappings
check "spin locks" records in_main ./shapes spin-lock
if grep -qw avx512f /proc/cpuinfo; then
  check "AVX-512" records avx512 ./shapes avx512
else
  unsupported "needs AVX-512"
fi
check "2,000 short children" records 'in_child in_main' ./shapes children 2000
