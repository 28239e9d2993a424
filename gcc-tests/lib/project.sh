# shellcheck shell=bash
# Sourced by the tests of build systems, which all build inputs/project.
# shellcheck source=/dev/null
source "$SPROF_SOURCE/gcc-tests/lib/command.sh"
export CC=$GCC XDG_CACHE_HOME=$PWD/cache

# enter_project FOLDER
enter_project() {
  cp -r "$INPUTS/project" "$1"
  cd "$1" || exit
}

# record_project FILE PERIOD: a profile from a throwaway build. Each period gives other counts.
record_project() {
  local flags
  read -ra flags < <(sprof flags)
  "$GCC" -O2 "${flags[@]}" app.c tally.c -o recorded
  sprof record -o "$1" -- ./recorded "$2"
}

# optimized_by PROFILE BINARY...
optimized_by() { json '.matched >= 99' sprof check --json "$@"; }

# can_be_recorded COMMAND...: the block maps of both the program and the library are there.
can_be_recorded() {
  sprof record -o again.sprof -- "$@" &&
    sprof show again.sprof >shown && grep ' main (.*app.c' shown && grep ' tally (.*tally.c' shown
}

# ships_clean_flags ROOT: what package.mk installs under SHIP_FLAGS has the distribution's flags, and
# needs neither sprof nor a profile.
ships_clean_flags() {
  local shipped flags
  for shipped in "$("$1/usr/bin/tally-config")" "$(<"$1/usr/lib/tally.flags")"; do
    read -ra flags <<<"$shipped"
    [[ $shipped == *-O2* && ! $shipped =~ -fplugin|-specs|-fprofile-dir ]] &&
      exits 0 '^$' "$GCC" "${flags[@]}" -Werror "$INPUTS"/project/{app,tally}.c -o "$1/user" || return
  done
}

# newer FILE THAN: makes FILE newer, whatever the clock's grain.
newer() { until [[ $1 -nt $2 ]]; do sleep 0.01 && touch "$1"; done; }

# fails COMMAND...: it answers no, as opposed to being absent, misused or killed.
fails() { exits 1 '' "$@"; }

# copy_sprof FOLDER: sprof's source and what has been compiled of it, to be built on and changed.
copy_sprof() {
  mkdir -p "$1/build"
  cp -a "$SPROF_SOURCE"/{GNUmakefile,README.md,ChangeLog} \
    "$SPROF_SOURCE"/{debian,docs,gcc-tests,integration,lib,make,plugin,tools} "$1"
  cp -a "$SPROF_BUILD"/{generated,objects,libsprof.a,sprof,sprof.so,sprof-gcc} "$1/build"
}

# install_sprof PREFIX: puts that installation first on the PATH.
install_sprof() {
  needs pod2man
  copy_sprof source
  make -s -C source install GCC="$GCC" prefix="$1"
  PATH=$1/bin:$PATH
}
