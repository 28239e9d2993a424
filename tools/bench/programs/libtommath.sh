# Arithmetic on large numbers, under its own tests.
package=libtommath group=prior cppflags='-I. -w'
prepare() { cat bn_*.c >all.c; }
sources() { echo all.c demo/{shared,test}.c; }
train() { echo "$exe mul sqr div root radix prime_next invmod"; }
