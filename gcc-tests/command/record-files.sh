# shellcheck shell=bash
# Code is found, whatever becomes of its file and of its mapping.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
build shapes shapes
build deny deny
build static library -static -DNAME=in_static
build first.so library -shared -fPIC -DNAME=in_first
build other.so library -shared -fPIC -DNAME=in_other
build first-plain.so library -shared -fPIC -DNAME=in_first -Wl,--build-id=none
build other-plain.so library -shared -fPIC -DNAME=in_other -Wl,--build-id=none
build stripped library -DNAME=in_stripped
objcopy --only-keep-debug stripped stripped.debug
objcopy --strip-all --add-gnu-debuglink=stripped.debug stripped
mkdir box

# The files exist only in the command's own mount namespace.
in_box() { records "$1" unshare -m sh -ec "mount -t tmpfs -o size=$2 none box; $3"; }

in_containers() {
  local room=$(($(stat -c %s static) * 3 / 2))
  check "$method: a debug file in a container" \
    in_box in_stripped 9m 'cp stripped stripped.debug box; box/stripped'
  check "$method: a program that is removed gives back its space" \
    in_box in_static $room 'for _ in 1 2 3 4 5 6; do cp static box/test; box/test 0.04; rm box/test; done'
}
if unshare -m mount -t tmpfs none box 2>/dev/null; then
  for_each_method in_containers
else
  unsupported "needs mount namespaces"
fi

finds_moved() {
  rm -f moved stop
  "${as_user[@]}" ./shapes moved mremap stop &
  local status=0
  eventually test -e moved && finds in_main $! || status=1
  touch stop
  wait $! && return $status
}

# Each copy is a file of its own, and there are more than the recorder can keep open.
many_programs() (
  ulimit -n 64
  # shellcheck disable=SC2016
  records 'in_static in_stripped in_main' sh -ec './static 0.1; ./stripped 0.1
    for i in $(seq 20); do cp shapes own/$i; own/$i plain 0.02; rm own/$i; done'
)

become_ordinary_user
"${as_user[@]}" mkdir own
code_is_found() {
  "${as_user[@]}" cp shapes static ./*.so own
  check "$method: libraries that replace each other" records 'in_first in_other' \
    ./shapes libraries own/first.so in_first own/other.so in_other
  check "$method: and the same without build IDs" records 'in_first in_other' \
    ./shapes libraries own/first-plain.so in_first own/other-plain.so in_other
  check "$method: a program that is replaced on disk" \
    records in_main own/shapes replace own/static own/shapes
  check "$method: one that is overwritten" records 'in_main in_static' \
    sh -c 'cp shapes own/again && own/again plain && cp static own/again && own/again'
  check "$method: one that is removed with its debug file" records in_stripped \
    sh -c 'cp stripped stripped.debug own && own/stripped && rm own/stripped*'
  check "$method: more programs than descriptors" many_programs
  check "$method: generated code" records in_main ./shapes generated
  for way in mremap mmap file; do
    check "$method: code that is moved by $way" records in_main ./shapes moved $way
  done
  if may_attach; then
    check "$method: code that was moved earlier" finds_moved
  fi
}
for_each_method code_is_found
