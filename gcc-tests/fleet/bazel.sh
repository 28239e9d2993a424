# shellcheck shell=bash
# Bazel's sandbox and cache give the objects of the profile at hand.
# shellcheck source=gcc-tests/lib/fleet.sh
source "$SPROF_SOURCE/gcc-tests/lib/fleet.sh"
needs bazel /usr/share/bazel/rules/java /usr/share/bazel/tools/{skylib,platforms}
top=$PWD
# Debian's rules_cc is too new for its Bazel, whose own rules are all that is needed.
mkdir -p rules_cc/cc
touch rules_cc/{WORKSPACE,cc/BUILD}
for rule in cc_{binary,library,proto_library,toolchain,toolchain_suite}; do
  printf 'def %s(**attributes):\n    native.%s(**attributes)\n' "$rule" "$rule"
done >rules_cc/cc/defs.bzl
cp -r "$INPUTS/project" workspace
cd workspace || exit
touch WORKSPACE
cat >BUILD <<'END'
cc_binary(name = "app", srcs = ["app.c", "tally.c", "tally.h"])
END
cat >.bazelrc <<END
startup --output_user_root=$top/bazel
build --override_repository=rules_cc=$top/rules_cc --override_repository=rules_java=/usr/share/bazel/rules/java
build --override_repository=bazel_skylib=/usr/share/bazel/tools/skylib --override_repository=platforms=/usr/share/bazel/tools/platforms
build -c opt --strategy=CppCompile=linux-sandbox --disk_cache=$top/cache --color=no --curses=no
import %workspace%/sprof.bazelrc
END
export CC=$GCC

# builds [PROFILE]
builds() { sprof flags --bazel "$@" >sprof.bazelrc && bazel build -s //:app 2>&1 | tee "$top/said"; }
check "a build can be recorded" builds
cp bazel-bin/app "$top/first"
sprof record -o app.sprof -- "$top/first" 3
check "a profile is used" builds app.sprof
check "in the sandbox" grep -q 'processes:.*linux-sandbox' "$top/said"
check "and takes effect" json '.matched >= 99' sprof check --json app.sprof bazel-bin/app
object=bazel-bin/_objs/app/tally.o
cp $object "$top/sandboxed.o"
cp app.sprof "$top/old.sprof"

command=$(grep -m 1 -- '-c tally.c' "$top/said")
check "the object is the one that its command gives outside" bash -c \
  "cd '$(bazel info execution_root)' && ${command% -o *} -o '$top/local.o' && cmp '$top/local.o' '$top/sandboxed.o'"

sprof record -o app.sprof -- "$top/first" 50
builds app.sprof
check "a new profile under the old name gives a new object" exits 1 '' cmp -s $object "$top/sandboxed.o"
check "of that profile" json '.matched >= 99' sprof check --json app.sprof bazel-bin/app
cp "$top/old.sprof" app.sprof
bazel clean
echo >>app.c
check "flags that are out of date fail a compile" exits 1 'flags --bazel.* again' bazel build //:app
cp "$INPUTS/project/app.c" .
builds app.sprof
check "the old one's comes from the cache" lacks 'processes:.*linux-sandbox' cat "$top/said"
check "unchanged" cmp $object "$top/sandboxed.o"

cp -a "$SPROF_BUILD"/{sprof,sprof.so,sprof-gcc} "$top/home"
"$top/home/sprof" flags --bazel >before
echo >>"$top/home/sprof.so"
check "another build of the plugin changes the flags" exits 1 '' cmp -s before <("$top/home/sprof" flags --bazel)
