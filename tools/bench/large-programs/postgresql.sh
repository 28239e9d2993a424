# PostgreSQL, trained live under `pgbench -S`, and timed on such queries in --single mode and live.
#
#   fleet    a way like sprof, from raw slices of 10 seconds of a stripped binary
#   dense    one from twenty times the overhead, in slices of 3 seconds
#   convert  an action that times the conversion of 10,000 slices
package=postgresql-15 executable=installed/bin/postgres workloads=(single live)
# BOLT 19 does not update the table of a computed goto in position-independent code.
bolt_options=('--skip-funcs=ExecInterpExpr.*')
PATH=$work/installed/bin:$PATH
# PostgreSQL refuses to run as root.
as_user=()
((EUID)) || as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
settings=(-c listen_addresses= -c fsync=off -c autovacuum=off)

# serve WAY COMMAND...: runs the command while the server is up, with its process as the last word.
serve() {
  "${as_user[@]}" "$(built "$1")" -D data -k "$work/data" "${settings[@]}" 2>>server.log &
  local server=$!
  until pg_isready -qh "$work/data"; do kill -0 $server && sleep 0.1; done
  "${@:2}" $server
  kill -INT $server && wait $server
}

client() { pgbench -h "$work/data" -U bench "$@" postgres >>client.log 2>&1; }
fill() { client --initialize --scale=5; }
load() { client -nS --client=4 --time="$1"; }
record() { { load 61 & } && sprof record --duration 60 "${@:1:$#-1}" -p "${!#}" && wait $!; }

prepare() {
  rm -rf tree installed data && mkdir tree data
  env -C tree ../source/configure --prefix="$work/installed" --without-readline --without-zlib CFLAGS=-O2
  make -C tree -j "$(nproc)" COPT="$1" install
  ((EUID)) || chown nobody data
  "${as_user[@]}" initdb --no-sync -U bench -A trust data
  strip $executable -o "$(built stripped)"
  serve stripped fill
}

# Only the server differs between the ways.
compile() {
  local folder
  for folder in backend common port; do make -C tree/src/$folder clean; done
  make -C tree/src/backend -j "$(nproc)" COPT="$1"
  cp tree/src/backend/postgres $executable
}

train() { if (($# > 1)); then serve "$1" record "${@:2}"; else serve "$1" load 15; fi; }

timed() {
  local data=$work/data-$2 start
  rm -rf "$data" && cp -a data "$data"
  start="exec ${as_user[*]} $(built "$2")"
  if [[ $1 == single ]]; then
    awk 'BEGIN { for (i = 0; i < 30000; i++) print "SELECT abalance FROM pgbench_accounts WHERE aid = " 1 + i * 7919 % 500000 ";" }' >queries
    echo "$start --single -D $data -c fsync=off postgres <queries"
  else
    detach "until pg_isready -qh $data; do sleep 0.05; done
      pgbench -h $data -U bench -nS --client=4 --transactions=4000 postgres && kill -INT \$(head -1 $data/postmaster.pid)"
    echo "$start -D $data -k $data ${settings[*]} 2>>server.log"
  fi
}

run_tests() {
  cp "$(built "$1")" $executable
  make -C tree/src/test/regress >>build.log 2>&1
  rm -rf regress && mkdir -m 777 regress
  "${as_user[@]}" env -C regress "$work/tree/src/test/regress/pg_regress" --bindir="$work/installed/bin" \
    --dlpath="$work/tree/src/test/regress" --temp-instance=instance \
    --inputdir="$work/source/src/test/regress" --schedule="$work/source/src/test/regress/parallel_schedule"
}

from_slices() {
  rm -rf "$1-slices"
  train stripped -v --raw "${@:2}" -o "$1-slices"
  sprof convert "$1-slices" --binary "$(built plain)" -o "$1.sprof"
  make_way "$1" '' sprof flags "$1.sprof"
}

way_fleet() { from_slices fleet --every 10; }
way_dense() { from_slices dense --every 3 --overhead 40; }

# Each slice of `dense` has about the samples of a default minute.
do_convert() {
  do_build dense
  local slices=(dense-slices/*) i
  rm -rf many && mkdir many
  for ((i = 0; i < 10000; i++)); do ln "${slices[i % ${#slices[@]}]}" many/$i; done
  command time -f '%U s of user and %S s of system time, %e s in all, %M kB' \
    sprof convert many --binary "$(built plain)" -o many.sprof
}
