#!/bin/bash
# Prints the manual page: docs/sprof.1.in, with the --help of each command of the sprof at $1.
set -euo pipefail
unset ARGP_HELP_FMT

# One long line for each paragraph and option, which roff then fills.
describe() {
  echo ".SS sprof $2"
  ARGP_HELP_FMT=rmargin=2000,opt-doc-col=100 "$1" "$2" --help | sed -E '
    /^ +(-\?|--usage|-V,)|^Mandatory or optional|^$/d
    s/\\/\\e/g; s/-/\\-/g; s/^[.'\'']/\\\&&/
    /^(Usage:|  or: ) /{ s/^.{7}(.*)/.PP\n\\fB\1\\fR/; b; }
    /^ +\\-.*[^ ]  +[^ ]/{ s/^ +(.*[^ ]) {8,}(.*)/.TP\n\\fB\1\\fR\n\2/; b; }
    /^ /{ s/.*/.EX\n&\n.EE/; b; }
    s/^/.PP\n/'
}

sed "/^@COMMANDS@/,\$d; s/@VERSION@/$("$1" --version)/" docs/sprof.1.in
for command in $("$1" --help | sed -n '/^ Commands:/,/^$/s/^  \([a-z]\+\) .*/\1/p'); do
  describe "$1" "$command"
done
sed '1,/^@COMMANDS@/d' docs/sprof.1.in
