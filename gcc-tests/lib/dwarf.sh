# shellcheck shell=bash
# For the tests of debug information.

cp "$INPUTS"/dwarf/* .
export HOME=$PWD

# count OUTPUT COMMAND...: callgrind's output.
count() {
  valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes --callgrind-out-file="$1" "${@:2}"
}

# facts RECORDING OPTION...: the profile with one fact a line, such as
# "main/twice head=100", "main/twice 2 20" for a line's first position, and "main 6 calls step 250".
facts() {
  sprof convert "$@" --to text -o /dev/stdout | awk '
    { sub(/ twin=[0-9]+/, "") }
    $1 == "function" { depth = 1; name[1] = $2; print $2, $3; line = "" }
    $1 == "inline" { name[depth + 1] = name[depth] "/" $3; print name[++depth], $4; line = "" }
    $1 == "end" { depth-- }
    $1 == "at" { sub(/[.:].*/, "", $2); if ($2 != line) print name[depth], $2, $3; line = $2 }
    $1 == "target" { print name[depth], line, "calls", $2, $3 }
    $1 == "body" || $1 == "unit" { $1 = $1; print }'
}

# holds FILE PATTERN...: each extended regexp matches a whole line.
holds() {
  local pattern
  for pattern in "${@:2}"; do
    grep -Eqx -- "$pattern" "$1" || { echo "missing: $pattern" && cat "$1" && return 1; }
  done
}
