# CPython, trained on its own --pgo tests, and timed on workloads/interpret.py. Only the interpreter
# differs between the ways, not the modules that it loads.
package=python3.11 executable=tree/python workloads=(interpret)
# BOLT 19 does not update the table of a computed goto in position-independent code.
bolt_options=('--skip-funcs=_PyEval_EvalFrameDefault.*,sre_ucs._match.*')

# CPython keeps the _NODIST flags from the extensions that users build. Its --enable-optimizations
# adds -fno-semantic-interposition too.
make_python() { make -C tree -j "$(nproc)" {C,LD}FLAGS_NODIST="-fno-semantic-interposition $1" "${@:2}"; }

prepare() {
  rm -rf tree && mkdir tree
  env -C tree ../source/configure OPT='-DNDEBUG -fwrapv -O2'
  make_python "$1"
}

compile() {
  find tree -name '*.o' ! -path 'tree/build/*' -delete
  make_python "$1" python
}

# As in CPython's makefile, a test that fails still trains.
train() {
  local recorder=()
  (($# == 1)) || recorder=(sprof record "${@:2}" --)
  env -C tree "${recorder[@]}" "$(built "$1")" -m test --pgo --timeout=1200 >>build.log || true
}

timed() { echo "exec $(built "$2") $home/workloads/interpret.py"; }

# In a network of their own, which has only a loopback device.
run_tests() {
  local isolate=(unshare --net)
  ((EUID == 0)) || isolate+=(--map-root-user)
  cp "$(built "$1")" $executable
  "${isolate[@]}" sh -c 'ip link set lo up && exec "$@"' sh $executable -m test -j "$(nproc)" --timeout=300
}
