# Computational geometry: sets, and floating-point tests.
package=qhull group=prior cppflags=-Isrc libs=-lm
prepare() { awk 'BEGIN { print 3; print 20000; for (i = 0; i < 20000; i++) print rand(), rand(), rand() }' >points; }
sources() { ls src/libqhull_r/*.c src/qhull/unix_r.c; }
train() { echo "$exe d Qt i TI $src/points"; }
