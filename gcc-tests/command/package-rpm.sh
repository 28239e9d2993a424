# An RPM spec with the macro.
# shellcheck shell=bash source=/dev/null
source "$SPROF_SOURCE/gcc-tests/lib/project.sh"
needs rpmbuild rpm2archive find-debuginfo dwz eu-strip cpio debugedit file
install_sprof "$PWD/prefix"
enter_project project

# build NAME OPTION...: leaves the packages' files in the folder NAME.
build() {
  rpmbuild -bb --nodeps --load ../prefix/lib/rpm/macros.d/macros.sprof --dbpath "$PWD/database" \
    --define "_topdir $PWD/$1" --define "_tmppath $PWD" --define "_sourcedir $PWD" \
    --define '_find_debuginfo_dwz_opts --run-dwz' "${@:2}" tally.spec
  for package in "$1"/RPMS/*/*.rpm; do rpm2archive - <"$package" | tar -xzC "$1"; done
  export LD_LIBRARY_PATH=$PWD/$1/usr/lib SPROF_DEBUG_PATH=$PWD/$1/usr/lib/debug
}

export SHIP_FLAGS=yes
build first
check "the flags that it ships work without sprof" ships_clean_flags first
check "the shipped program has no block map" lacks debug.sprof readelf -SW first/usr/bin/app
check "the debuginfo package has it" can_be_recorded first/usr/bin/app 7
odd="$PWD/it's \$a \"b\"; (c) \`d\` é.sprof"
cp again.sprof "$odd"
build second --define "profile $odd"
check "and without the profile" ships_clean_flags second
check "the package's files are optimized" optimized_by again.sprof second/usr/{bin/app,lib/libtally.so.1}
