# A SAT solver in C.
package=picosat group=prior cppflags='-DNDEBUG -w'
prepare() {
  ./configure.sh >/dev/null && make -s config.h
  sed -i 's/return picosat_main/return !picosat_main/' main.c # an answer is success
  python3 "$workloads/clauses.py" 1 200 >train.cnf
}
sources() { echo app.c main.c picosat.c version.c; }
train() { echo "$exe $src/train.cnf"; }
