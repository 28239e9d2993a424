# A preprocessor for C.
package=ucpp group=prior cppflags='-DSTAND_ALONE -DSTD_ASSERT=0 -DSTD_MACROS=0 -w'
prepare() { mkdir empty && touch empty/{assert,float,limits,locale,math,signal,std{arg,def,int,io,lib},string}.h; }
sources() { echo {assert,cpp,eval,lexer,macro,mem,nhash}.c; }
train() { echo "$exe -zI -I$src/empty -DLUA_USE_C89 -DINT_MAX=2147483647 $(source_of lua)/src/lvm.c"; }
