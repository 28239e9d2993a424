# A YAML parser and writer in C.
package=libyaml group=prior
cppflags='-Iinclude -DYAML_VERSION_STRING=__VERSION__ -DYAML_VERSION_MAJOR=0 -DYAML_VERSION_MINOR=0 -DYAML_VERSION_PATCH=0'
prepare() { python3 "$workloads/records.py" yaml 1 12 >train.yaml; }
sources() { ls src/*.c tests/run-emitter.c; }
train() { echo "$exe $src/train.yaml" "$src"/examples/*.yaml; }
