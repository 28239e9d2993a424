# Regular expressions: a lazy automaton, and slower engines for submatches.
package=re2 language=c++ cppflags='-I. -DNDEBUG' libs=-pthread
prepare() { make -s REBUILD_TABLES=1 re2/{perl_groups,unicode_casefold,unicode_groups}.cc; }
sources() { ls re2/*.cc util/{rune,strutil}.cc "$workloads/search.cpp" | grep -v -e filter -e /set.cc; }
train() { local dir && dir=$(source_of sqlite) && echo "$exe $dir/sqlite3.c" "$dir"/{src/*.c,test/*.test}; }
ref() { echo "$exe" "$(source_of vim)"/{runtime/doc/*.txt,src/*.c}; }
