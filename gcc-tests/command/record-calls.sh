# shellcheck shell=bash
# A program cannot tell from its system calls that it is recorded, even at the highest rate.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
build calls calls
build shapes shapes

# The first program only makes sure that there is a profile to write.
unaware() { record --overhead 100 -- sh -c "./shapes plain 0.2 && exec $*"; }

calls_are_whole() {
  check "$method: no EINTR from waits" unaware ./calls waits 0.3
  check "$method: whole reads from devices" unaware ./calls devices 0.2
  check "$method: whole writes to pipes" unaware ./calls pipes 0.2
  check "$method: whole transfers on stream sockets" unaware ./calls sockets 0.2
  check "$method: whole copies and batches" unaware ./calls copies 0.3
  check "$method: messages stay apart" unaware ./calls messages 0.1
  check "$method: short counts stay short, and a reset is reported" unaware ./calls short-counts 0.3
  check "$method: a seccomp filter sees only the program's own calls" unaware ./calls sandbox 0.3
}
for_each_method calls_are_whole
