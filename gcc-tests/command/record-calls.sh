# shellcheck shell=bash
# A program cannot tell from its system calls that it is recorded, even at the highest rate.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
build calls calls
build shapes shapes

runs=0
# The first program only makes sure that there is a profile to write.
unaware() {
  "${as_user[@]}" sprof record -o "out-$((++runs)).sprof" --overhead 100 -- sh -c "./shapes plain 0.2 && exec $*"
}

check "no EINTR from waits" unaware ./calls waits 0.4
check "whole reads from devices" unaware ./calls devices 0.3
check "whole writes to pipes" unaware ./calls pipes 0.3
check "whole transfers on stream sockets" unaware ./calls sockets 0.3
check "messages stay apart" unaware ./calls messages 0.2
check "signals arrive once each, and still interrupt" unaware ./calls signals 0.2
check "a debugger can start its programs" unaware ./calls debugger 0.2
check "and LeakSanitizer can stop its own" unaware ./calls sanitizer

become_ordinary_user
install -m 4755 calls privileged
if ((EUID == 0)) && "${as_user[@]}" ./calls privileged 0.005; then
  check "set-user-ID programs get their privileges" unaware ./calls privileged 0.3
else
  unsupported "needs root, and a temporary folder that allows set-user-ID programs"
fi
