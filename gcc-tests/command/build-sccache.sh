# sccache never returns an object that was made with another profile, rules or plugin.
# shellcheck shell=bash source=/dev/null disable=SC2086
source "$SPROF_SOURCE/gcc-tests/lib/cache.sh"

# It preprocesses with -P, whose text is also read by others.
preprocess() { "$GCC" -E -P "$@" app.c; }
check "-P gives others the same text" cmp <(preprocess) <(preprocess $PRINTED)
check "and under Cargo, the same but for a blank line" \
  diff -B -Z <(preprocess) <(CARGO_MAKEFLAGS=-j2 preprocess $PRINTED)

needs sccache
: >settings
export SCCACHE_CONF=$PWD/settings SCCACHE_DIR=$PWD/objects SCCACHE_IDLE_TIMEOUT=120
# With port 0 the system picks a free one, so no other server can be reached by mistake.
start_server() { SCCACHE_SERVER_PORT=0 sccache --start-server 2>&1 | grep -oE '[0-9]+$'; }
# On a busy machine, sccache times out in a few starts of a thousand.
SCCACHE_SERVER_PORT=$(start_server || start_server || start_server)
export SCCACHE_SERVER_PORT
trap 'sccache --stop-server >/dev/null' EXIT
through_cache() { sccache --zero-stats >/dev/null && sccache "$@"; }
hit() { grep -E '^Cache hits +1$' <(sccache --show-stats); }

# Releases without the preprocessor cache ignore this variable.
for mode in false true; do
  SCCACHE_DIRECT=$mode follows_everything "preprocessor cache $mode" "-MMD -DMODE=$mode"
done

cp tally.c copy.c
sccache "$GCC" -O2 $PRINTED -c tally.c
sccache "$GCC" -O2 $PRINTED -c copy.c -o cached.o
"$GCC" -O2 $PRINTED -c copy.c
check "a copy of a source has a block map of its own" cmp cached.o copy.o
