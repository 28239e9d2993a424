# Ordinary C++: templates, the standard library, virtual calls, exceptions.
package=yaml-cpp language=c++ cppflags='-Iinclude -include cstdint'
prepare() {
  python3 "$workloads/records.py" yaml 1 32000 >train.yaml
  python3 "$workloads/records.py" yaml 2 6000 >ref.yaml
}
sources() { ls src/*.cpp util/parse.cpp; }
train() { echo "$exe $src/train.yaml"; }
ref() { echo "$exe $src/ref.yaml"; }
