#!/bin/sh
# Prints sprof.specs for a plugin that will live in the folder $1.
escaped=$(printf '%s\n' "$1" | LC_ALL=C sed 's|[^[:alnum:]/._-]|\\&|g')
cat <<END
# libtool drops -fplugin and its arguments when it links a library, where link-time optimization
# needs them. It keeps -specs and -fprofile-dir, which means nothing without instrumentation.
# The warning option is meant for Clang's tools, and GCC would remark on it after any warning.
*self_spec:
+ %<Wno-unused-command-line-argument %{!fplugin=*:-fplugin=$escaped/sprof.so %{fprofile-dir=sprof=*:-fplugin-arg-sprof-profile=%*}}

# mold sorts the sections of its output by name, but not those within one.
*link:
+ %{fuse-ld=mold:%{!r:--unique=.text.sorted.*}}

END
