# A macro-heavy bytecode interpreter with computed gotos.
package=lua5.4 cppflags=-DLUA_USE_POSIX libs=-lm
bolt_options='--skip-funcs=luaV_execute.*' # it cannot move the targets of computed gotos
prepare() { echo '#define DEB_HOST_MULTIARCH "none"' >src/lua5.4-deb-multiarch.h; }
sources() { ls src/*.c | grep -v luac.c; }
train() { echo "$exe $workloads/mixed.lua 1 10"; }
ref() { echo "$exe $workloads/mixed.lua 2 2"; }
