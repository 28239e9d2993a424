# A compressor whose hashers are written as templates in C.
package=brotli cppflags='-Ic/include -w' libs=-lm
prepare() {
  cat "$(source_of sqlite)"/{src/*.c,test/*.test} "$(source_of vim)"/src/*.c >train.txt
  cat "$(source_of vim)"/runtime/doc/*.txt >ref.txt
}
sources() { ls c/{common,dec,enc,tools}/*.c; }
train() { echo "$exe -c -q 9 $src/train.txt"; }
ref() { echo "$exe -c -q 9 $src/ref.txt"; }
