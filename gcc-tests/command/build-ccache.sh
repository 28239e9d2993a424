# ccache never returns an object that was made with another profile, rules or plugin.
# shellcheck shell=bash source=/dev/null
source "$SPROF_SOURCE/gcc-tests/lib/cache.sh"
needs ccache
unset CCACHE_DISABLE # DejaGnu sets it
export CCACHE_CONFIGPATH=$PWD/no-settings CCACHE_STATSLOG=$PWD/outcome
export CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime
through_cache() { : >outcome && ccache "$@"; }
hit() { grep cache_hit outcome; }

for mode in DIRECT NODIRECT DEPEND NOCPP2; do
  export CCACHE_$mode=1 CCACHE_DIR=$PWD/$mode
  follows_everything "$mode" -MMD
  LD_LIBRARY_PATH=$PWD/tool follows_plugin "$mode, found like a library" "$GCC -MMD -fplugin=sprof.so"
  unset CCACHE_$mode
done

export CCACHE_DIR=$PWD/markers
for option in -P -Wp,-P '-Xpreprocessor -P'; do
  rm -rf "$CCACHE_DIR"
  follows_profile "$option" "$GCC $option $PRINTED"
done
