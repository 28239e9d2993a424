# An interpreter that walks a tree.
package=original-awk group=prior cppflags=-w libs=-lm
prepare() {
  make -s proctab.c >/dev/null 2>&1
}
sources() { ls -- *.c | grep -v maketab; }
train() { echo "$exe -f $(source_of mawk)/report.awk $(source_of gawk)/ref.txt"; }
