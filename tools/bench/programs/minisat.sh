# C++ containers around a SAT solver's unpredictable inner loop.
package=minisat2 language=c++ libs=/usr/lib/x86_64-linux-gnu/libz.so
cppflags='-I. -idirafter /usr/include -DNDEBUG -w -Wno-reserved-user-defined-literal'
prepare() {
  sed -i 's/? 10 : ret == l_False ? 20 : 0/== l_Undef/; s/ret == l_True == /ret == /' minisat/simp/Main.cc # an answer is success
  python3 "$workloads/clauses.py" 1 240 >train.cnf
  python3 "$workloads/clauses.py" 2 220 >ref.cnf
}
sources() { ls minisat/{core/Solver,simp/*,utils/*}.cc; }
train() { echo "$exe -verb=0 $src/train.cnf answer"; }
ref() { echo "$exe -verb=0 $src/ref.cnf answer"; }
