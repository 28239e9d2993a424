# Redis, under pipelined requests of redis-benchmark. Timing uses other keys and sizes than training.
package=redis executable=source/src/redis-server workloads=(pipelined)
PATH=$work/clients:$PATH
commands=set,get,incr,lpush,rpop,sadd,hset,spop,zadd,zpopmin,lrange_100,mset
settings=(--port 0 --save '' --logfile /dev/null)

# Its own Lua and hiredis hardly run here, and keep their usual flags.
make_redis() { make -C source/src -j "$(nproc)" MALLOC=libc REDIS_CFLAGS="$1" REDIS_LDFLAGS="-O2 $1" "${@:2}"; }

prepare() {
  make_redis "$1"
  mkdir -p clients && cp source/src/redis-{cli,benchmark} clients
}

compile() {
  rm -f source/src/*.o
  # Or other flags would have all of deps/ built again.
  sed -i "s|^PREV_FINAL_CFLAGS=.*|PREV_FINAL_CFLAGS=\$(FINAL_CFLAGS)|; s|^PREV_FINAL_LDFLAGS=.*|PREV_FINAL_LDFLAGS=\$(FINAL_LDFLAGS)|" source/src/.make-settings
  make_redis "$1" redis-server
}

train() {
  local socket=$work/socket load=(redis-benchmark -s "$work/socket" -q -P 16 -r 20000 -t "$commands" -n 100000)
  "$(built "$1")" --unixsocket "$socket" "${settings[@]}" &
  local server=$!
  until redis-cli -s "$socket" ping &>/dev/null; do kill -0 $server && sleep 0.1; done
  if (($# > 1)); then
    timeout 61 "${load[@]}" -l >/dev/null &
    sprof record --duration 60 "${@:2}" -p $server
    wait $! || true
  else
    "${load[@]}" >/dev/null
  fi
  redis-cli -s "$socket" shutdown && wait $server
}

timed() {
  local socket=$work/socket-$2
  detach "until redis-cli -s $socket ping; do sleep 0.05; done
    redis-benchmark -s $socket -q -P 16 -r 10000 -d 20 -t $commands -n 30000 >/dev/null && redis-cli -s $socket shutdown"
  echo "exec $(built "$2") --unixsocket $socket ${settings[*]@Q}"
}

# In a network of their own, which has only a loopback device.
run_tests() {
  local name isolate=(unshare --net)
  ((EUID == 0)) || isolate+=(--map-root-user)
  for name in server check-aof check-rdb; do cp "$(built "$1")" source/src/redis-$name; done
  "${isolate[@]}" sh -c 'ip link set lo up && cd source && exec ./runtest --durable --clients 8'
}
