#!/usr/bin/env -S python3 -B
"""Builds the corpus in several ways, and reports each way's speed-up over plain -O2."""

import argparse
import subprocess
import sys
from pathlib import Path

from driver import chart, race, report, variants
from driver.builder import Builder, Toolchain
from driver.options import add_building, add_programs, add_timing, builder_for


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=variants.describe(), formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add_programs(parser)
    add("-v", "--variant", action="append", help="one of those below; may be repeated (default: the rivals, sprof)")
    add("--gcc", action="append", help="the compiler; may be repeated, for a table each (default: gcc)")
    add_timing(parser)
    add("--serial", action="store_true", help="run builds one after another: noisier, but they share no cache")
    add_building(parser)
    add("--table", type=Path, help="write the tables to this Markdown file")
    add("--chart", type=Path, help="draw the last table in this SVG file")
    options = parser.parse_args()
    if options.layouts < 1 or options.rounds < 0:
        parser.error("--layouts must be at least 1, and --rounds at least 0")
    try:
        options.variants = [variants.parse(text) for text in dict.fromkeys(["o2", *(options.variant or variants.USUAL)])]
    except ValueError as error:
        parser.error(str(error))
    return options


def measure(builder: Builder, options: argparse.Namespace) -> list[report.Result]:
    builds = [variant.build(builder) for variant in options.variants]
    layouts = [[build.link(layout) for build in builds] for layout in range(options.layouts)]
    if not options.rounds:
        return []
    ratios = [race.speedups(builder.program, exes, options.rounds, options.cpu, options.serial) for exes in layouts]
    return [
        report.Result(speedups, build.text_size(), build.compile_seconds)
        for build, speedups in zip(builds, zip(*ratios))
    ]


def main() -> None:
    options = parse_options()
    tables = []
    for gcc in options.gcc or ["gcc"]:
        table = report.Table(Toolchain.gcc(gcc).version, [variant.label for variant in options.variants], {})
        for program in options.programs:
            if results := measure(builder_for(program, gcc, options), options):
                table.rows[program] = results
                print(report.progress(table, program), file=sys.stderr)
        if table.rows:
            tables.append(report.markdown(table))
            print(tables[-1], flush=True)
            if options.table:
                options.table.write_text("\n".join(tables))
            if options.chart:
                options.chart.write_text(chart.svg(table))


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError, race.Mismatch) as failure:
        sys.exit(f"speedup.py: {failure}")
