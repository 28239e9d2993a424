# Suffix sorting, which waits for memory at a[b[i]] in long loops.
package=libdivsufsort cppflags='-Iinclude -DHAVE_CONFIG_H -DNDEBUG -w'
prepare() {
  local sqlite vim
  ./configure >/dev/null
  sqlite=$(source_of sqlite) && vim=$(source_of vim)
  cat "$sqlite"/{test/*.test,src/*.c} >train.txt
  cat "$vim"/{runtime/doc/*.txt,src/*.c} >ref.txt
}
sources() { ls lib/*.c examples/bwt.c; }
train() { echo "$exe $src/train.txt transformed"; }
ref() { echo "$exe $src/ref.txt transformed"; }
