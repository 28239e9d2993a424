# A fast compressor, at several levels and back again.
package=lz4 group=prior cppflags='-Ilib -DXXH_NAMESPACE=LZ4_'
sources() { ls {lib,programs}/*.c; }
train() { echo "$exe -q -b1 -e6 -i0 $(source_of sqlite)/sqlite3.c"; }
