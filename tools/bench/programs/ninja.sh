# C++ that parses build files: a generated lexer, strings and hash tables.
package=ninja-build language=c++ cppflags='-iquote src -DNDEBUG'
prepare() {
  python3 misc/write_fake_manifests.py -t 2200 -S 1 train >/dev/null
  python3 misc/write_fake_manifests.py -t 800 -S 2 ref >/dev/null
}
sources() { ls src/*.cc | grep -v 'test\|win32\|bench\|\.in\.cc\|browse'; }
train() { echo "$exe -C $src/train -t commands"; }
ref() { echo "$exe -C $src/ref -t commands"; }
