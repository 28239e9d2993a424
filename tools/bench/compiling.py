#!/usr/bin/env -S python3 -B
"""Measures what the plugin adds to the CPU time of compiling each corpus program.

A program's compiles run at once on one processor, as the programs do in speedup.py. The plugin's own
work is what -ftime-report gives to plugins, in a compile with a profile.
"""

import argparse
import re
import tempfile
from pathlib import Path
from statistics import geometric_mean

from driver import race, report, rivals, sampled
from driver.builder import Builder
from driver.corpus import SCRIPT, run
from driver.options import add_building, add_processor, add_programs, builder_for


def seconds_in(times: str, row: str) -> float:
    return sum(map(float, re.findall(rf"^ {row} *: +([\d.]+)", times, re.MULTILINE)))


def measure(builder: Builder, cpu: int) -> list[float]:
    mapping = run(builder.sprof, "flags").split()
    optimizing = run(builder.sprof, "flags", sampled.bursts_profile(builder)).split()
    # GCC finds its counters beside the objects.
    pgo = [str(rivals.pgo(builder, []).folder), "-fprofile-use"]
    guessing = run(builder.sprof, "flags", "--guess").split()
    compiles = [[".", "-g"], [".", "-g", *mapping], pgo, [".", *optimizing], ["."], [".", *guessing]]
    compiles.append([".", *optimizing, "-ftime-report"])
    tools = ["env", "JOBS=1", f"CC={builder.toolchain.cc}", f"CXX={builder.toolchain.cxx}"]
    start = [*tools, "sh", "-c", '"$@" 2>times || { cat times >&2; exit 1; }', "sh", str(SCRIPT), "compile"]
    commands = [[*start, builder.program.name, folder, *builder.flags, *flags] for folder, *flags in compiles]
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(tempfile.mkdtemp(dir=scratch)) for _ in commands]
        seconds = race.seconds_in(folders, commands, cpu, False)
        times = Path(folders[-1], "times").read_text()
    own = seconds_in(times, r"plugin \w+") / seconds_in(times, "TOTAL")
    return [seconds[1] / seconds[0], seconds[3] / seconds[2], 1 + own, seconds[5] / seconds[4]]


def cells(ratios: list[float]) -> list[str]:
    return [f"{ratios[0] - 1:+.1%}", f"{ratios[1]:.2f}", f"{ratios[2] - 1:.1%}", f"{ratios[3] - 1:+.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_programs(parser)
    parser.add_argument("--gcc", default="gcc", help="the compiler")
    add_processor(parser)
    add_building(parser)
    options = parser.parse_args()
    results = {p.name: measure(builder_for(p, options.gcc, options), options.cpu) for p in options.programs}
    results["Geometric mean"] = [geometric_mean(column) for column in zip(*results.values())]
    head = ["Program", "Block map, at -O2 -g", "With a profile, over -fprofile-use", "The plugin's own work", "--guess"]
    print(report.grid([head, *([name, *cells(ratios)] for name, ratios in results.items())]), end="")


if __name__ == "__main__":
    main()
