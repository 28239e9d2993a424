# shellcheck shell=bash
# What can be seen of a build besides its program's output. Each function prints one line for each
# trait of the build in the current folder, which holds `program` and the compiler's `messages`.

warnings() { sed -nE 's/.*: warning: .*\[(-W[^]]*)\]$/warns of \1/p' messages; }

raised_flags() { [[ ! -e raised ]] || sed 's/^/raises the floating-point flag for /' raised; }

# loops_made_calls FLAG...
loops_made_calls() {
  [[ " $* " =~ \ -f(freestanding|no-builtin)\  ]] || return 0
  sed -nE 's/.* distributed: .* and [1-9][0-9]* library calls.*/turns a loop into a library call/p' messages
}

# Symbols that must exist when the program is loaded, but for those that the link found in the
# compiler's own libraries.
early_bindings() {
  readelf -rW program | awk '$3 ~ /_GLOB_DAT$/ && $4 ~ /^0+$/ && $5 !~ /@(GLIBC|CXXABI|GCC)/ {
    print "needs " $5 " at load time" }'
}

# section_references SOURCE: where each function lies, and from where code refers to the contents of
# the sections that the source names. Symbols without a size are the linker's.
section_references() {
  local named
  named=$(grep -aoE 'section(__)? *\("[^"]*"' "$1" | cut -d'"' -f2) || return 0
  objdump -dt --no-show-raw-insn program | awk -v named="$named" '
    function original(symbol) { gsub(/^.*<|[-+.@>].*$/, "", symbol); return symbol }
    BEGIN { for (i = split(named, names); i; i--) is_named[names[i]] }
    /^[0-9a-f]+ ....... .*\t0*[1-9a-f]/ {
      split(substr($0, length($1) + 10), rest)
      sub(/^0*/, "", $1)
      home[at[$1] = original($NF)] = rest[1]
    }
    /^Disassembly of section/ { section = substr($4, 1, length($4) - 1) }
    section ~ /^\.plt/ { next }
    /^[0-9a-f]+ <.*>:$/ { own = original($2); print "has code of " own " in " section; next }
    /^ .*>$/ {
      target = $(NF - 1) in at ? at[$(NF - 1)] : original($NF)
      if (home[target] in is_named && home[target] != section)
        print "refers from " section " to " target " in " home[target]
    }'
}

# traits SOURCE FLAG...
traits() {
  { warnings && raised_flags && loops_made_calls "${@:2}" && early_bindings &&
    section_references "$1"; } | sort -u
}
