# shellcheck shell=bash
# Sourced by the tests of sprof report, in place of command.sh.
# shellcheck source=gcc-tests/lib/command.sh
source "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs jq

data_of() { sed -n '/^<script id="data"/{n;p;}' "$1"; }
holds() { json "$2" data_of "$1"; }

# render PAGE [OPTION...]: leaves in `dom` the page after its script has run, without its data and
# script. Chromium has no sandbox for root.
render() {
  local options=(--headless --disable-gpu --no-first-run --user-data-dir="$PWD/browser"
    --disable-background-networking --disable-component-update --disable-ipc-flooding-protection
    --host-resolver-rules='MAP * ~NOTFOUND' --virtual-time-budget=600000 "${@:2}")
  ((EUID)) || options+=(--no-sandbox)
  HOME=$PWD chromium "${options[@]}" --dump-dom "file://$PWD/$1" | sed '/<style>/,$d' >dom
}

# try TITLE PAGE 'TRIAL, ...' [OPTION...]: runs those functions of inputs/report/browser.js.
try() {
  { cat "$2" && echo '<script>' && cat "$INPUTS/report/browser.js" && echo "runTrials($3)</script>"; } >tried.html
  render tried.html "${@:4}"
  sed -nE "s/^(PASS|FAIL): /&$1: /p; /^(got |.*Error)/p" dom
  check "$1: the trials ran to their end" grep -qx finished dom
}
