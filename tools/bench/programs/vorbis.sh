# Numeric: an audio encoder's masking curves, transforms and vector quantization.
package=libvorbis cppflags='-Iinclude -Ilib -Iogg/include -w' libs=-lm
prepare() {
  unpack libogg "$PWD/ogg" && (cd ogg && ./configure >/dev/null)
  sed '/srand(time/d; s/int main(){/int main(int argc, char **argv) { freopen(argv[1], "r", stdin);/' \
    examples/encoder_example.c >encode.c
  python3 "$workloads/sound.py" 5 300 train.wav
  python3 "$workloads/sound.py" 6 90 ref.wav
}
sources() { ls lib/*.c ogg/src/{bitwise,framing}.c encode.c | grep -v -e barkmel -e psytune -e tone.c -e vorbisfile; }
train() { echo "$exe $src/train.wav"; }
ref() { echo "$exe $src/ref.wav"; }
