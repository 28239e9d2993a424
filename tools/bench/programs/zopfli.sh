# A compressor that searches for shortest paths, in loops of few rounds.
package=zopfli libs=-lm
sources() { ls src/zopfli/*.c; }
train() { echo "$exe -c --i15" "$(source_of lua)"/src/*.[ch] "$(source_of sqlite)"/src/[a-e]*.c; }
ref() { echo "$exe -c --i5" "$(source_of vim)"/runtime/doc/[a-c]*.txt; }
