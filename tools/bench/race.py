#!/usr/bin/env -S python3 -B
"""Times programs that do the same work against the first, and checks that they write the same."""

import argparse
import os
import statistics
import sys

from driver import race

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("programs", nargs="+", help="each is run without arguments, in an empty folder")
parser.add_argument("-n", "--rounds", type=int, default=15)
parser.add_argument("--serial", action="store_true", help="run them one after another")
options = parser.parse_args()
commands = [[os.path.abspath(program)] for program in options.programs]
try:
    times = [race.one_round(commands, max(os.sched_getaffinity(0)), options.serial) for _ in range(options.rounds)]
except race.Mismatch as failure:
    sys.exit(f"race.py: {failure}")
for index, program in enumerate(options.programs[1:], 1):
    ratios = [seconds[0] / seconds[index] for seconds in times]
    print(f"{program}: speed-up {statistics.median(ratios):.3f} (rounds from {min(ratios):.3f} to {max(ratios):.3f})")
