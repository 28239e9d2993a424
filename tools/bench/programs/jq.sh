# An interpreter for queries on JSON, with counted references and values that are passed as pairs.
package=jq cppflags='-I. -include settings.h -w -Wno-error=implicit-function-declaration' libs=-lm
prepare() {
  autoreconf -i >/dev/null 2>&1
  ./configure --disable-{maintainer-mode,docs,dependency-tracking} --without-oniguruma >/dev/null
  make_values DEFS | sed -n 's/^-D\([^=]*\)=/#define \1 /p' >settings.h
  make -s src/builtin.inc src/version.h >/dev/null
  python3 "$workloads/records.py" json 1 60000 >train.json
  python3 "$workloads/records.py" json 2 30000 >ref.json
}
sources() { ls src/*.c | grep -v inject_errors; }
query() { echo "$exe map(select(.score>$1)|{id,tags:(.tags|sort),words:(.note/\"e\"|length),place})|group_by(.words)"; }
train() { echo "$(query 200) $(repeat 7 "$src/train.json")"; }
ref() { echo "$(query 300) $(repeat 3 "$src/ref.json")"; }
