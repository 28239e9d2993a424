# shellcheck shell=bash
# Completion for sprof. Commands, options and parameters are read from its help.

_sprof() {
  local word=$2 words='' command='' i
  # Bash splits NAME=VALUE into three words, so the command is the first that sprof knows.
  local commands
  commands=$("$1" --help | sed -n '/^ Commands:/,/^$/s/^  \([a-z]\+\) .*/\1/p' | xargs)
  for ((i = 1; i < COMP_CWORD; i++)); do
    if [[ ! $command && " $commands " == *" ${COMP_WORDS[i]} "* ]]; then
      command=${COMP_WORDS[i]}
    elif [[ $command == record && ${COMP_WORDS[i]} == -- ]]; then
      ((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word")
      return
    fi
  done
  if [[ ! $command && $3 == --param ]]; then
    words="help $("$1" --param help | sed -n 's/^\([^ =]\+\)=.*/\1/p')"
  elif [[ ! $command ]]; then
    [[ $3 == = ]] || words="--help --version --param $commands"
  elif [[ $3 == --to ]]; then
    words='sprof text afdo2 afdo3 llvm-text llvm-binary pprof symbol-order'
  elif [[ $3 == --method ]]; then
    words='auto events ptrace timer'
  elif [[ $3 == --timing ]]; then
    words='auto apart together'
  elif [[ $word == -* ]]; then
    words=$("$1" "$command" --help 2>/dev/null | sed -n 's/^  \(-.,\|   \) \(--[a-z-]\+\).*/\2/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _sprof sprof
