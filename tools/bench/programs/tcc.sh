# A compiler: trained on Lua's sources, timed on SQLite's.
package=tcc cppflags='-I. -DONE_SOURCE=0 -w' libs='-lm -ldl -lpthread'
prepare() { ./configure >/dev/null; }
sources() { echo tcc.c libtcc.c tccpp.c tccgen.c tccelf.c tccasm.c tccrun.c x86_64-gen.c x86_64-link.c i386-asm.c; }
tcc_command() { echo "$exe -w -I$src/include -I/usr/include/x86_64-linux-gnu -c $*"; }
train() {
  local lua && lua=$(source_of lua)
  tcc_command -DLUA_USE_POSIX "$(repeat 40 "$lua"/src/l[b-t]*.c "$lua"/src/lvm.c)"
}
ref() {
  local sqlite && sqlite=$(source_of sqlite)
  tcc_command "$(repeat 8 "$sqlite/sqlite3.c")"
}
