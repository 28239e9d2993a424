# A bytecode interpreter in one switch, with its own regular expressions and allocator.
package=mawk cppflags='-I. -DHAVE_CONFIG_H -D_GNU_SOURCE -w -Wno-error=implicit-function-declaration' libs=-lm
prepare() {
  ./configure >/dev/null
  make -s scancode.c >/dev/null
  make_values OBJS | sed 's/o$/c/' >sources
  sed '/asorti/d; /words\[i\]/d' "$workloads/report.awk" >report.awk
}
sources() { cat sources; }
train() { echo "$exe -f $src/report.awk $(repeat 4 "$(source_of gawk)/train.txt")"; }
ref() { echo "$exe -f $src/report.awk $(repeat 6 "$(source_of gawk)/ref.txt")"; }
