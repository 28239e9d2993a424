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

# Symbols that are bound at load time, though no library of the link has them.
early_bindings() {
  { ldd -d ./program 2>&1 || true; } | sed -nE 's/^undefined symbol: (\S*).*/needs \1 at load time/p'
}

# section_references SOURCE: where each function lies, and from where code refers to the contents of
# the sections that the source names. Symbols without a size are the linker's.
section_references() {
  local named
  named=$(grep -aoE 'section(__)? *\("[^"]*"' "$1" | cut -d'"' -f2) || return 0
  objdump -dft --no-show-raw-insn program | awk -v named="$named" '
    function original(symbol) { gsub(/^.*<|[-+.@>].*$/, "", symbol); return symbol }
    BEGIN { for (i = split(named, names); i; i--) is_named[names[i]] }
    /^[0-9a-f]+ ....... .*\t0*[1-9a-f]/ {
      split(substr($0, length($1) + 10), rest)
      sub(/^0*/, "", $1)
      home[at[$1] = original($NF)] = rest[1]
    }
    /^Disassembly of section/ {
      section = substr($4, 1, length($4) - 1)
      is_stubs = section ~ /^\.plt/
      if (!(section in is_named))
        section = ".text"
    }
    is_stubs { next }
    /EXEC_P|DYNAMIC/ { is_linked = 1 }
    /^[0-9a-f]+ <.*>:$/ { own = original($2); print "has code of " own " in " section; next }
    # The start-up files refer to the end of .data, where a named section may begin.
    is_linked && own !~ /tm_clones/ && /^ .*>$/ {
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
