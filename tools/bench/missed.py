#!/usr/bin/env -S python3 -B
"""Times work that the training run did not do, and reports its speed-up over plain -O2."""

import argparse
import bz2
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean, median

from driver import race, report, variants
from driver.builder import Builder
from driver.cache import once
from driver.corpus import SCRIPT, all_programs, run
from driver.options import add_building, add_timing, builder_for

VARIANTS = ["pgo", "sprof"]


def decompress(builder: Builder) -> list[str]:
    def fill(folder: Path) -> None:
        text = Path(run(SCRIPT, "source", "sqlite").strip(), "sqlite3.c").read_bytes()
        (folder / "text.bz2").write_bytes(bz2.compress(text))

    return ["-dc", *[str(once(builder.cache / "compressed", fill) / "text.bz2")] * 3]


def parse_lua(_: Builder) -> list[str]:
    return ["-e", f"for i = 1, 4000 do assert(loadfile('{SCRIPT.parent}/workloads/mixed.lua')) end"]


WORK: dict[str, tuple[str, Callable[[Builder], list[str]]]] = {
    "bzip2": ("decompressing", decompress),
    "sqlite": ("R-trees", lambda _: ["--memdb", "--size", "25", "--testset", "rtree"]),
    "lua": ("its parser", parse_lua),
}


def measure(builder: Builder, arguments: list[str], options: argparse.Namespace) -> list[float]:
    builds = [variants.parse(name).build(builder) for name in ["o2", *VARIANTS]]
    by_layout = []
    for layout in range(options.layouts):
        commands = [[str(build.link(layout)), *arguments] for build in builds]
        times = [race.one_round(commands, options.cpu, False) for _ in range(max(options.rounds, 1))]
        by_layout.append([median(seconds[0] / seconds[i] for seconds in times) for i in range(1, len(builds))])
    return [geometric_mean(column) for column in zip(*by_layout)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gcc", default="gcc", help="the compiler")
    add_timing(parser)
    add_building(parser)
    options = parser.parse_args()
    rows = [["Missed by training", *VARIANTS]]
    for program in all_programs():
        if program.name in WORK:
            title, arguments = WORK[program.name]
            builder = builder_for(program, options.gcc, options)
            rows.append([f"{program.name}, {title}", *(f"{x:.3f}" for x in measure(builder, arguments(builder), options))])
    print(report.grid(rows), end="")


if __name__ == "__main__":
    main()
