#!/bin/bash
# Lists each include by which a folder of lib/ uses one that is not below it, and fails if there is
# one. docs/architecture.md must draw the same layers.
set -euo pipefail

# From the bottom. Folders that share a line do not use each other.
layers='support
profile
format
flow
export
binary
blockmap
collect
symbolize apply
inspect compare'

problems() {
  find lib -name '*.[ch]' -exec grep -Hn '^ *# *include "' {} + | awk -F'[:"]' -v layers="$layers" '
    BEGIN {
      for (level = split(layers, lines, "\n"); level; level--)
        for (i = split(lines[level], names, " "); i; i--) height[names[i]] = level
    }
    { split($1, path, "/"); user = path[2]; used = split($4, path, "/") > 1 ? path[1] : user }
    !(user in height) { print $1 ": lib/" user " is not a layer"; next }
    used == ".." { print $1 ":" $2 ": name " $4 " by its path in lib/"; next }
    used in height && used != user && height[used] >= height[user] {
      print $1 ":" $2 ": " user " may not use " $4
    }'
  diff <(tac <<<"$layers") <(sed -nE 's|^ *(lib/[a-z]+/( +lib/[a-z]+/)*).*|\1|p' docs/architecture.md |
    sed -E 's|lib/||g; s|/||g; s/ +/ /g') >/dev/null ||
    echo "docs/architecture.md: the diagram is not that of $0"
}

if problems | grep . >&2; then exit 1; fi
