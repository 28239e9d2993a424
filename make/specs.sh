#!/bin/sh
# Prints sprof.specs for a plugin that will live in the folder $1.
escaped=$(printf '%s\n' "$1" | LC_ALL=C sed 's|[^[:alnum:]/._-]|\\&|g')
cat <<END
# libtool drops -fplugin when it links a library, where link-time optimization needs it. It keeps
# -specs, so this file puts the option back.
*self_spec:
+ %{!fplugin=*:-fplugin=$escaped/sprof.so}

END
