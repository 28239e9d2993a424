# An image codec without its assembly: transforms, colour conversion and Huffman codes.
package=libjpeg-turbo cppflags='-I. -Ibuild -w'
prepare() {
  cmake -B build -DWITH_SIMD=OFF -DWITH_TURBOJPEG=OFF >/dev/null 2>&1
}
sources() {
  sed -n '/^set(JPEG_SOURCES jcapimin/,/)/p' CMakeLists.txt | grep -o '\w*\.c'
  echo j{ari,cari,dari}*.c jsimd_none.c "$workloads/requantize.c"
}
train() { echo "$exe 3500 $src/testimages/testorig.jpg $src/testimages/testimgint.jpg"; }
ref() { echo "$exe 1300 $src/testimages/testimgari.jpg"; }
