# shellcheck shell=bash
# Completion for sprof. Commands and options are read from its --help.

_sprof() {
  local word=$2 words='' i
  for ((i = 2; i < COMP_CWORD; i++)); do
    if [[ ${COMP_WORDS[1]} == record && ${COMP_WORDS[i]} == -- ]]; then
      ((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word")
      return
    fi
  done
  if ((COMP_CWORD == 1)); then
    words="--help --version $("$1" --help | sed -n '/^ Commands:/,/^$/s/^  \([a-z]\+\) .*/\1/p')"
  elif [[ $3 == --to ]]; then
    words='sprof text afdo2 afdo3 llvm-text llvm-binary'
  elif [[ $3 == --method ]]; then
    words='auto events ptrace timer'
  elif [[ $word == -* ]]; then
    words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(-.,\|   \) \(--[a-z-]\+\).*/\2/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _sprof sprof
