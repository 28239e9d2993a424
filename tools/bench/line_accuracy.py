#!/usr/bin/env -S python3 -B
"""Compares the line counts that sprof reads from a plain -O2 -g binary with gcov's."""

import argparse
import json
import re
import tempfile
from collections import Counter
from pathlib import Path

from driver.corpus import ROOT, SCRIPT, Program, all_programs, run

SPROF = ROOT / "build/sprof"
Line = tuple[str, int]


def gcov_lines(objects: Path) -> Counter[Line]:
    counts: Counter[Line] = Counter()
    for report in run("gcov", "--json-format", "--stdout", *objects.glob("*.gcda")).splitlines():
        for file in json.loads(report)["files"]:
            for line in file["lines"]:
                counts[Path(file["file"]).name, line["line_number"]] += line["count"]
    return counts


def sprof_lines(profile: Path) -> dict[Line, int]:
    """Adds up a position's instances, and gives a line its busiest position that is not in doubt."""
    homes: dict[str, Line] = {}
    stack: list[Line] = []
    positions: Counter[tuple[Line, str]] = Counter()
    for text in run(SPROF, "convert", profile, "--to", "text", "-o", "/dev/stdout").splitlines():
        if body := re.match(r"body (.*) keys=.* file=(\S+).* line=(\d+)", text):
            homes[body[1]] = Path(body[2]).name, int(body[3])
        elif start := re.match(r' *(?:function|inline \S+) ((?:"[^"]*"|\S+)(?: twin=\d+)?)', text):
            stack.append(homes[start[1]])
        elif text.strip() == "end" and stack:
            stack.pop()
        elif record := re.match(r" *at (-?\d+)(\S*) (\d+)(?: doubt=(\d+))?", text):
            if record[3] != record[4]:
                positions[(stack[-1][0], stack[-1][1] + int(record[1])), record[2]] += int(record[3])
    lines: dict[Line, int] = {}
    for (line, _), count in positions.items():
        lines[line] = max(lines.get(line, 0), count)
    return lines


def compare(found: dict[Line, int], truth: Counter[Line], worst: int) -> str:
    known = [line for line in truth if line in found]
    total = sum(truth[line] for line in known)
    scale = total / sum(found[line] for line in known)
    errors = Counter({line: round(abs(scale * found[line] - truth[line])) for line in known})
    rows = [f"error {errors.total() / total:.1%}, on lines with {total / truth.total():.1%} of gcov's counts"]
    for line, _ in errors.most_common(worst):
        rows.append(f"  {line[0]}:{line[1]} has {scale * found[line]:.0f}, not {truth[line]}")
    return "\n".join(rows)


def measure(program: Program, folder: Path, options: argparse.Namespace) -> str:
    plain, counted, profile = folder / "plain", folder / "counted", folder / "profile"
    run(SCRIPT, "build", program.name, counted, "-O0", "--coverage")
    program.train(counted)
    run(SCRIPT, "build", program.name, plain, "-O2", "-g")
    if options.timer:
        program.train(plain, "perf", "record", "--no-buildid-cache", "-e", "cpu-clock:u", "-o", profile)
    else:
        program.train(plain, SPROF, "record", "-o", profile, *["--exact"] * options.exact, "--")
    return compare(sprof_lines(profile), gcov_lines(folder / "counted.objects"), options.worst)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=["lua"])
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--exact", action="store_true", help="count under callgrind, instead of in bursts")
    source.add_argument("--timer", action="store_true", help="take perf's timer samples")
    parser.add_argument("--worst", type=int, default=0, help="list this many lines")
    options = parser.parse_args()
    programs = {program.name: program for program in all_programs()}
    for name in options.programs:
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name}: {measure(programs[name], Path(folder), options)}")


if __name__ == "__main__":
    main()
