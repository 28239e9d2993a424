# Graph partitioning, which waits for memory in short loops over each vertex's neighbours.
package=metis libs=-lm
cppflags='-IGKlib -Iinclude -Ilibmetis -Iprograms -DLINUX -D_GNU_SOURCE -DNDEBUG -DNDEBUG2 -w'
prepare() {
  # It prints when it was built and how long it took, and writes beside its input.
  sed -i '/SVNINFO/d; /printf.* sec/d' programs/gpmetis.c
  sed -i 's/"%s.part.%"PRIDX, fname,/"part.%"PRIDX,/' programs/io.c
  python3 "$workloads/mesh.py" 1 110 >train.graph
  python3 "$workloads/mesh.py" 2 80 >ref.graph
}
sources() {
  ls libmetis/*.c programs/{gpmetis,cmdline_gpmetis,io,stat}.c \
    GKlib/{blas,error,fs,getopt,io,mcore,memory,random,sort,string,timers,util}.c
}
train() { echo "$exe $src/train.graph 64"; }
ref() { echo "$exe $src/ref.graph 24"; }
