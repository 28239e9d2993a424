# A macro processor, which reads and writes a character at a time.
package=m4 cppflags='-Ilib -Isrc -DHAVE_CONFIG_H -DLOCALEDIR=0 -w'
prepare() {
  find . -type f -exec touch -r configure {} + # so that nothing is generated anew
  ./configure --disable-{nls,dependency-tracking} CFLAGS=-O0 >/dev/null
  make -s -C lib >/dev/null 2>&1
}
sources() { ls src/*.c && find lib -name '*.o' | sed 's/libm4_a-//; s/o$/c/' | sort; }
train() { echo "$exe -P -DROUNDS=400000 $workloads/expand.m4 $(repeat 40 "$(source_of lua)"/src/*.c)"; }
ref() { echo "$exe -P -DROUNDS=100000 $workloads/expand.m4 $(source_of sqlite)/sqlite3.c"; }
