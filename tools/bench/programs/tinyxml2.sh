# An XML parser in C++, under its own tests.
package=tinyxml2 group=prior language=c++
prepare() { mkdir -p resources/out; }
sources() { ls -- *.cpp; }
train() { echo "env -C $src $exe"; }
