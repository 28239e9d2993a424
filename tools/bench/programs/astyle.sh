# A source formatter: C++ strings, and long chains of conditions.
package=astyle language=c++ cppflags='-DNDEBUG -w'
prepare() {
  cat "$(source_of sqlite)"/{sqlite3,src/*,ext/*/*}.c >train.c
  cat "$(source_of gawk)"/*.c "$(source_of tcc)"/*.c "$(source_of yaml-cpp)"/src/*.cpp >ref.c
}
sources() { ls src/*.cpp; }
style() { echo "$exe --options=none --style=allman --pad-oper --align-pointer=name --stdin=$src/$1"; }
train() { style train.c; }
ref() { style ref.c; }
