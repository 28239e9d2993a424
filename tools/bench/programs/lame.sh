# Numeric: an MP3 encoder's filter banks, Fourier transforms and quantization loops.
package=lame cppflags='-I. -Iinclude -Ilibmp3lame -DHAVE_CONFIG_H' libs=-lm
prepare() {
  ./configure --disable-{decoder,gtktest} >/dev/null
  sed -i /TERMCAP/d config.h
  python3 "$workloads/sound.py" 1 190 train.wav
  python3 "$workloads/sound.py" 2 42 ref.wav
}
sources() { ls libmp3lame/{,vector/}*.c frontend/{brhist,console,get_audio,lame_main,lametime,main,parse,timestatus}.c; }
train() { echo "$exe --quiet -b 128 $src/train.wav out.mp3"; }
ref() { echo "$exe --quiet -b 160 $src/ref.wav out.mp3"; }
