# A Debian recipe with the debhelper add-on, and with variables alone.
# shellcheck shell=bash source=/dev/null
source "$SPROF_SOURCE/gcc-tests/lib/project.sh"
needs dpkg-buildpackage dh dwz
install_sprof "$PWD/prefix"
export PERL5LIB=$PWD/prefix/lib/site_perl DEB_BUILD_OPTIONS=nocheck
home=$PWD

enter_package() {
  mkdir -p "$home/$1" && enter_project "$home/$1/tally"
  mv package.mk Makefile
}
build() { dpkg-buildpackage --build=binary --no-sign --no-pre-clean --no-check-builddeps; }
unpack() { for package in ../*.deb; do dpkg-deb --extract "$package" ../root; done; }

enter_package first
SHIP_FLAGS=yes build
unpack
check "the flags that it ships work without sprof" ships_clean_flags ../root
check "the shipped program has no block map" lacks debug.sprof readelf -SW ../root/usr/bin/app
export LD_LIBRARY_PATH=$home/first/root/usr/lib SPROF_DEBUG_PATH=$home/first/root/usr/lib/debug
check "the dbgsym package has it, after dwz" can_be_recorded ../root/usr/bin/app 7
sprof merge --trim 0.1 again.sprof -o "$home/app.sprof"
check "the profile holds no absolute path" lacks '(file=|unit )"?/' sprof convert "$home/app.sprof" --to text -o -

for folder in second third/deeper; do
  enter_package $folder
  cp "$home/app.sprof" debian/profile.sprof
  build >log
done
check "dh_sprof gives its verdict" grep '100.00% matched' log
check "packages are equal in different folders" diff <(cat ../*.deb | cksum) <(cat "$home"/second/*.deb | cksum)
unpack
SPROF_DEBUG_PATH=$PWD/../root/usr/lib/debug
check "the package's files are optimized" optimized_by "$home/app.sprof" ../root/usr/{bin,lib/libtally.so.1}

enter_package "flags, it's (odd)"
cp "$home/app.sprof" debian/profile.sprof
# dpkg's own option would bring in the folder's name unquoted.
DEB_BUILD_MAINT_OPTIONS=reproducible=-fixfilepath,-fixdebugpath SHIP_FLAGS=yes build >log
unpack
check "a build in an odd folder is optimized" grep '100.00% matched' log
check "its flags work without the profile" ships_clean_flags ../root

enter_package rewritten
cp "$home/app.sprof" debian/profile.sprof
echo 'int main(void) { return 0; }' >app.c
echo 'int other;' >tally.c
check "a profile that no longer fits fails the build" exits 2 'under the minimum' build

enter_package variables
sed -i 's/ --with sprof//' debian/rules
flags=$(sprof flags "$home/app.sprof")
DEB_CFLAGS_APPEND=$flags DEB_LDFLAGS_APPEND=$flags DEB_BUILD_MAINT_OPTIONS=optimize=+lto build
check "dpkg-buildflags' variables suffice, with LTO" optimized_by "$home/app.sprof" app libtally.so.1
