# A player of Go: recursive searches and pattern matching over a global board.
package=gnugo cppflags='-I. -Iengine -Iutils -Isgf -Ipatterns -Iinterface -DHAVE_CONFIG_H -fcommon -w' libs=-lm
moves() { for move in "${@:2}"; do printf 'loadsgf %s %d\nreg_genmove black\n' "$PWD/regression/games/$1.sgf" "$move"; done; }
prepare() {
  ./configure --without-curses --disable-{color,dependency-tracking} CFLAGS='-O0 -fcommon' >/dev/null
  make -s >/dev/null 2>&1
  for folder in utils:libutils_a sgf:libsgf_a engine:libengine_a patterns:libpatterns_a interface:gnugo; do
    (cd "${folder%:*}" && make_values "${folder#*:}_OBJECTS") | sed "s|^|${folder%:*}/|; s/o$/c/"
  done >sources
  { moves 9handicap 40 100 && moves paul 30 70 110; } >train.gtp
  moves arion 40 60 >ref.gtp
}
sources() { cat sources; }
train() { echo "$exe --seed 1 --level 8 --mode gtp --gtp-input $src/train.gtp"; }
ref() { echo "$exe --seed 2 --level 8 --mode gtp --gtp-input $src/ref.gtp"; }
