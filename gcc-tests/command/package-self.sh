# sprof's own Debian package.
# shellcheck shell=bash source=/dev/null disable=SC2046
source "$SPROF_SOURCE/gcc-tests/lib/project.sh"
needs dpkg-buildpackage dh lintian gcc-12 pod2man
copy_sprof source
# A package is built from a clean tree, without plugins for other compilers.
find source/build/sprof-gcc -mindepth 1 ! -name "$(gcc-12 -dumpmachine)-12.*" -delete
DEB_BUILD_OPTIONS='nocheck noautodbgsym' env -C source \
  dpkg-buildpackage --build=binary --no-sign --no-pre-clean --no-check-builddeps
check "no lintian error" lintian --allow-root --fail-on error sprof_*.deb
dpkg-deb --extract sprof_*.deb root
rm -r source
PATH=$PWD/root/usr/bin:$PATH GCC=gcc-12

enter_project project
record_project app.sprof 7
"$GCC" -O2 $(sprof flags app.sprof) app.c tally.c -o app
check "the packaged command is in use" grep root/usr/lib/sprof <(sprof flags)
check "the loop runs" optimized_by app.sprof app
