# C++ made of maps, strings and streams.
package=libjsoncpp language=c++ cppflags='-Iinclude -DNDEBUG'
sources() { echo src/lib_json/*.cpp "$workloads/rewrite.cpp"; }
train() { echo "$exe $(repeat 6 "$(source_of jq)/train.json")"; }
ref() { echo "$exe $(repeat 3 "$(source_of jq)/ref.json")"; }
