# The large one, with over 2 MB of code: syntax colouring, indenting, editing and scripting.
package=vim libs='-lm /usr/lib/x86_64-linux-gnu/libtinfo.so'
cppflags='-Isrc -Isrc/proto -idirafter /usr/include -DHAVE_CONFIG_H'
prepare() {
  env -C src ./configure --with-{features=huge,tlib=tinfo} --without-x \
    --disable-{gui,nls,acl,gpm,selinux,smack,canberra,libsodium,terminal} >/dev/null
  make -s -C src auto/osdef.h auto/pathdef.c >/dev/null
}
sources() {
  make -s -C src --eval "print:; @echo \$(OBJ)" print | xargs basename -a -s .o |
    while read -r name; do find src src/auto src/xdiff -maxdepth 1 -name "$name.c"; done
}
edit() { echo "$exe -N -n -u NONE -i NONE -es -S $workloads/edit.vim $src/runtime $*"; }
train() { edit "$(source_of lua)"/src/l[a-d]*.c "$src"/runtime/autoload/{zip,tar}.vim; }
ref() { edit "$(source_of bzip2)"/compress.c "$src"/runtime/autoload/gzip.vim; }
