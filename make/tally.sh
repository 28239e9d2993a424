#!/bin/sh
# Lists the failures in DejaGnu's summary files, and counts the results. Fails if a test did, or if
# none ran.
awk '
  /^(PASS|XFAIL|KFAIL):/ { passed++ }
  /^(FAIL|XPASS|KPASS|UNRESOLVED|ERROR):/ { failed++; print }
  /^(UNSUPPORTED|UNTESTED):/ { skipped++ }
  END {
    printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
    exit failed || !passed
  }' "$@"
