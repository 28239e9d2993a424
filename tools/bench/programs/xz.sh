# A compressor that its authors tuned by hand: a match finder and a range coder.
package=xz-utils
cppflags="-I. -Isrc/common $(printf -- '-Isrc/liblzma/%s ' api common check lz rangecoder lzma delta simple)"
cppflags+=' -DHAVE_CONFIG_H -DTUKLIB_SYMBOL_PREFIX=lzma_ -DLOCALEDIR=0'
prepare() { ./configure --disable-{nls,shared,threads,dependency-tracking} >/dev/null; }
sources() {
  ls src/{xz,common,liblzma/*}/*.c | grep -v -e _tablegen -e _small -e _mt.c -e outqueue -e cputhreads
}
train() { echo "$exe -c -4 $(source_of sqlite)/sqlite3.c"; }
ref() { echo "$exe -c -4" "$(source_of vim)"/runtime/doc/[a-t]*.txt; }
