# C++ in one unit: a table-driven parser, and a recursive XPath evaluator.
package=pugixml language=c++ cppflags='-Isrc -DNDEBUG'
prepare() {
  python3 "$workloads/records.py" xml 1 6000 >train.xml
  python3 "$workloads/records.py" xml 2 3000 >ref.xml
}
sources() { echo src/pugixml.cpp "$workloads/query.cpp"; }
train() { echo "$exe $(repeat 220 "$src/train.xml")"; }
ref() { echo "$exe $(repeat 85 "$src/ref.xml")"; }
