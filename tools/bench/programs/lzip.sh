# A compressor in C++.
package=lzip group=prior language=c++ cppflags=-DPROGVERSION=__VERSION__
sources() { ls -- *.cc; }
train() { echo "$exe -c" "$(source_of lua)"/src/*.c; }
