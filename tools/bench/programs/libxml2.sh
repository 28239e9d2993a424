# An XML parser and XPath over a large tree, which waits for memory.
package=libxml2 cppflags='-I. -Iinclude -DHAVE_CONFIG_H -w' libs=-lm
prepare() {
  ./configure --without-{python,zlib,lzma,icu,http,ftp,threads,modules} >/dev/null
  python3 "$workloads/records.py" xml 1 150000 >train.xml
  python3 "$workloads/records.py" xml 2 60000 >ref.xml
}
sources() { ls -- *.c | grep -v '^test\|^run\|^trio\|xmlcatalog\|rngparser\|xzlib'; }
train() { echo "$exe --xpath //record[@score>500][contains(note,'ta')]/name $src/train.xml"; }
ref() { echo "$exe --xpath //record[place/@number<700][starts-with(name,'e')]/note $src/ref.xml"; }
