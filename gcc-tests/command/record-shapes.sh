# shellcheck shell=bash
# Programs of every shape are recorded whole, by an ordinary user.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
build shapes shapes
build deny deny
build static library -static -DNAME=in_static
build fixed library -no-pie -DNAME=in_fixed
become_ordinary_user

all_are_recorded() {
  check "$method: a static program" records in_static ./static
  check "$method: a program at a fixed address" records in_fixed ./fixed
  check "$method: 500 threads" records 'in_thread in_main' ./shapes threads
  check "$method: a thread that outlives main" records in_thread ./shapes leaderless
  check "$method: a thread that moves between processors" records in_main ./shapes migrating
  check "$method: a daemon" records in_child ./shapes orphan
  check "$method: vfork" records 'in_child in_static in_main' ./shapes vfork ./static
  check "$method: exec" records 'in_main in_fixed' ./shapes exec ./fixed
  check "$method: exec among busy threads" records in_thread ./shapes thread-exec 30
  check "$method: shared and device mappings" records mappings ./shapes mappings
  check "$method: spin locks" records in_main ./shapes spin-lock
  if grep -qw avx512f /proc/cpuinfo; then
    check "$method: AVX-512" records avx512 ./shapes avx512
  else
    unsupported "needs AVX-512"
  fi
  check "$method: 1,000 short children" records 'in_child in_main' ./shapes children 1000
}
for_each_method all_are_recorded
