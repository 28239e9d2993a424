# The commands of docs/tutorial.md, the demonstration, and the messages that the manual explains.
# shellcheck shell=bash source=/dev/null disable=SC2016
source "$SPROF_SOURCE/gcc-tests/lib/command.sh"
gcc() { command "$GCC" "$@"; }

cp "$SPROF_SOURCE"/examples/* .
sed -n '/^```sh$/,/^```$/{/^```/!p}' "$SPROF_SOURCE/docs/tutorial.md" >commands
check "the tutorial has commands" grep -q 'sprof record' commands
while read -r -u 3 line; do
  check "$line" eval "$line"
done 3<commands
check "its edit needs stale matching" json '.recovered > 0' sprof check --json lisp.sprof lisp-fast

"$SPROF_SOURCE/examples/demo" demonstration 2>&1 | tee shown
check "its two builds print the same" lacks 'the output of' cat shown
check "the demonstration prints a speed-up" grep -E '^Speed-up of B: [0-9]+\.[0-9]{3}, with 95% confidence' shown

# Prints the messages in the first column of docs/troubleshooting.md that no program holds.
unknown_messages() {
  local message
  grep -oP '^\| `[^|]*' "$SPROF_SOURCE/docs/troubleshooting.md" | cut -d '`' -f 2,4,6 | tr '`' '\n' >messages
  while read -r message; do
    [[ ! $message ]] || grep -qF "$message" "$SPROF_BUILD"/sprof{,.so,-gcc/*.so} || echo "$message"
  done <messages
  [[ -s messages ]] || echo "no messages"
}
check "the manual's messages are sprof's" diff /dev/null <(unknown_messages)
