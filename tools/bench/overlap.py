#!/usr/bin/env -S python3 -B
"""Compares what sprof record finds in each corpus program's own code with the exact counts.

Beside the overlap, it gives the coverage that sprof estimates, and the true one."""

import argparse
import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from driver.corpus import Program, run
from recording import SPROF, add_record_options, build, chosen_programs, record_command

# Runs a command again and again, for so many seconds of CPU time, which a busy machine does not shorten.
REPEAT = """
import os, subprocess, sys
while sum(os.times()[2:4]) < float(sys.argv[1]):
    subprocess.run(sys.argv[2:], stdout=subprocess.DEVNULL, check=True)
"""


def own_code(profile: Path, exe: Path) -> Path:
    """Leaves out Python and the libraries, which pick other code for Valgrind's processor."""
    names = {name.split(".")[0] for name in run("nm", "--defined-only", "--just-symbols", exe).split()}
    text = profile.with_suffix(".text")
    run(SPROF, "convert", profile, "--to", "text", "-o", text)
    function = re.compile(r"^function (\S+).*?^end\n", re.MULTILINE | re.DOTALL)
    text.write_text(function.sub(lambda found: found[0] if found[1] in names else "", text.read_text()))
    return text


def counts_by_place(text: Path) -> Counter[tuple[str, str]]:
    """All instances of a function are added up."""
    counts: Counter[tuple[str, str]] = Counter()
    functions: list[str] = []
    for words in map(str.split, text.read_text().splitlines()):
        match words:
            case ["function", name, *_] | ["inline", _, name, *_]:
                functions.append(name)
            case ["at", key, count, *_]:
                counts[functions[-1], key] += int(count)
            case ["end"] if functions:
                functions.pop()
    return counts


def true_coverage(exact: Path, sampled: Path) -> float:
    truth, seen = counts_by_place(exact), counts_by_place(sampled)
    return 100 * sum(count for place, count in truth.items() if seen[place]) / truth.total()


def figures(program: Program, record: list[str], seconds: int) -> str:
    exe = build(program)
    command = program.reference_command(exe)
    exact = exe.with_suffix(".exact")
    with tempfile.TemporaryDirectory() as scratch:
        if not exact.exists():
            run(SPROF, "record", "--exact", "-o", exact, "--", *command, cwd=scratch)
        sampled = Path(scratch, "sampled")
        repeated = [sys.executable, "-S", "-c", REPEAT, str(seconds), *command]
        run(*record, "-o", sampled, "--", *repeated, cwd=scratch)
        exact, sampled = own_code(exact, exe), own_code(sampled, exe)
        overlap = json.loads(run(SPROF, "diff", "--json", exact, sampled))["overlap"]
        shown = json.loads(run(SPROF, "show", "--json", sampled))
        return f"{shown['samples']} | {overlap:.1f}% | {shown['coverage']:.1f}% | {true_coverage(exact, sampled):.1f}%"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help="default: the tuning programs")
    add_record_options(parser, overhead=2)
    parser.add_argument("--seconds", type=int, default=10)
    arguments = parser.parse_args()
    print("| Program | Samples | Overlap | Coverage, estimated | True |\n|---|--:|--:|--:|--:|")
    for program in chosen_programs(arguments.programs):
        print(f"| {program.name} | {figures(program, record_command(arguments), arguments.seconds)} |", flush=True)


if __name__ == "__main__":
    main()
