# Autoconf, Automake and libtool.
# shellcheck shell=bash source=/dev/null
source "$SPROF_SOURCE/gcc-tests/lib/project.sh"
needs autoreconf automake libtoolize
enter_project project
record_project first.sprof 7
record_project second.sprof 1
autoreconf --install
mkdir plain && env -C plain ../configure --quiet CFLAGS=-O2

for lto in -fno-lto -flto; do
  cp first.sprof app.sprof
  flags="-O2 $lto $(sprof flags app.sprof)"
  mkdir "build$lto" && cd "build$lto" || exit
  check "$lto: configure is silent" exits 0 '^$' ../configure CFLAGS="$flags"
  check "$lto: and gives the same answers" cmp config.h ../plain/config.h
  make -s libtally.la LDFLAGS=-Wc,-v 2>link.log && make -s
  check "$lto: optimized" optimized_by ../app.sprof .libs/app .libs/libtally.so
  check "$lto: can be recorded again" can_be_recorded ./app 7
  if [[ $lto == -flto ]]; then
    check "the library's link has the profile" grep -q 'lto1 .*-fplugin-arg-sprof-profile=.*app.sprof' link.log
    make -s clean && make -s libtally.la CFLAGS="$flags -fplugin-arg-sprof-dump"
    check "and the plugin's other arguments" compgen -G '.libs/libtally*ltrans*.sprof-plt'
    make -s
  fi
  cp ../second.sprof ../app.sprof && newer ../app.sprof app
  make -s
  check "$lto: a new profile rebuilds" optimized_by ../second.sprof .libs/app .libs/libtally.so
  cd ..
done
