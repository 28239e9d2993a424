#!/usr/bin/env -S python3 -B
"""Compares what sprof record finds in each corpus program's own code with the exact counts."""

import argparse
import json
import os
import re
import tempfile
from pathlib import Path

from driver.corpus import Program, all_programs, run
from recording import CACHE, SPROF, build

# Runs the command after $1 again and again, for that many seconds.
REPEAT = 'end=$((SECONDS + $1)); shift; while ((SECONDS < end)); do "$@" >/dev/null || exit; done'


def own_code(profile: Path, exe: Path) -> Path:
    """Leaves out the shell and the libraries, which pick other code for Valgrind's processor."""
    names = {name.split(".")[0] for name in run("nm", "--defined-only", "--just-symbols", exe).split()}
    text = profile.with_suffix(".text")
    run(SPROF, "convert", profile, "--to", "text", "-o", text)
    function = re.compile(r"^function (\S+).*?^end\n", re.MULTILINE | re.DOTALL)
    text.write_text(function.sub(lambda found: found[0] if found[1] in names else "", text.read_text()))
    return text


def overlap(program: Program, overhead: float, seconds: int) -> float:
    exe = build(program)
    command = program.reference_command(exe)
    exact = exe.with_suffix(".exact")
    with tempfile.TemporaryDirectory() as scratch:
        if not exact.exists():
            run(SPROF, "record", "--exact", "-o", exact, "--", *command, cwd=scratch)
        sampled = Path(scratch, "sampled")
        repeated = ["bash", "-c", REPEAT, "bash", str(seconds), *command]
        run(SPROF, "record", f"--overhead={overhead}", "-o", sampled, "--", *repeated, cwd=scratch)
        return float(json.loads(run(SPROF, "diff", "--json", own_code(exact, exe), own_code(sampled, exe)))["overlap"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help="default: all")
    parser.add_argument("--overhead", type=float, default=2)
    parser.add_argument("--seconds", type=int, default=10)
    arguments = parser.parse_args()
    os.environ.setdefault("CORPUS_CACHE", str(CACHE / "corpus"))
    programs = {program.name: program for program in all_programs()}
    print("| Program | Overlap |\n|---|---|")
    for name in arguments.programs or programs:
        print(f"| {name} | {overlap(programs[name], arguments.overhead, arguments.seconds):.1f}% |", flush=True)


if __name__ == "__main__":
    main()
