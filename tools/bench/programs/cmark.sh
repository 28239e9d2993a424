# A Markdown parser: generated scanners, and many small calls between units.
package=cmark cppflags='-Isrc -Ibuild/src -DNDEBUG -DCMARK_STATIC_DEFINE'
prepare() { cmake -B build -DCMARK_TESTS=OFF >/dev/null; }
sources() { ls src/*.c "$workloads/render.c" | grep -v /main.c; }
train() { echo "$exe 380 $src/test/spec.txt" "$src"/bench/samples/*.md; }
ref() { echo "$exe 150" "$src"/{README.md,changelog.txt,why-cmark-and-not-x.md} "$(source_of yaml-cpp)"/docs/*.md; }
