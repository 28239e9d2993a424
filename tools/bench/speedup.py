#!/usr/bin/env -S python3 -B
"""Builds the corpus in several ways, and reports each way's speed-up over plain -O2."""

import argparse
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from driver import chart, race, report, variants
from driver.builder import Toolchain
from driver.corpus import Program
from driver.options import add_building, add_programs, add_timing, builder_for, pinned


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
    add("--parallel", action="store_true", help="build and time a program on each processor at once")
    add_building(parser)
    add("--table", type=Path, help="write the tables to this Markdown file")
    add("--chart", type=Path, help="draw the last table in this SVG file")
    options = parser.parse_args()
    if options.layouts < 1 or options.rounds < 0:
        parser.error("--layouts must be at least 1, and --rounds at least 0")
    if options.parallel:
        options.jobs = 1
    try:
        options.variants = [variants.parse(text) for text in dict.fromkeys(["o2", *(options.variant or variants.USUAL)])]
    except ValueError as error:
        parser.error(str(error))
    return options


def measure(program: Program, gcc: str, options: argparse.Namespace) -> list[report.Result]:
    builder = builder_for(program, gcc, options)
    builds = [variant.build(builder) for variant in options.variants]
    layouts = [[build.link(layout) for build in builds] for layout in range(options.layouts)]
    if not options.rounds:
        race.compare(program, layouts[0])
        for variant, build in zip(options.variants, builds):
            if build.shortfall:
                print(f"{program.name}, {variant.label}: {build.shortfall}", file=sys.stderr)
        return []
    cpu = max(os.sched_getaffinity(0)) if options.parallel else options.cpu
    ratios = [race.speedups(program, exes, options.rounds, cpu, options.serial) for exes in layouts]
    return [
        report.Result(speedups, build.text_size(), build.compile_seconds, build.shortfall)
        for build, speedups in zip(builds, zip(*ratios))
    ]


def take_processor(free: "multiprocessing.Queue[int]") -> None:
    os.sched_setaffinity(0, [free.get()])


def workers(parallel: bool) -> ProcessPoolExecutor:
    if not parallel:
        return ProcessPoolExecutor(1)
    free: "multiprocessing.Queue[int]" = multiprocessing.Queue()
    for cpu in os.sched_getaffinity(0):
        free.put(cpu)
    return ProcessPoolExecutor(len(os.sched_getaffinity(0)), initializer=take_processor, initargs=(free,))


def fill(table: report.Table, gcc: str, options: argparse.Namespace) -> list[str]:
    """Returns the failures. They do not cost the other programs' figures."""
    failures = []
    with workers(options.parallel) as pool:
        for program, job in [(program, pool.submit(measure, program, gcc, options)) for program in options.programs]:
            try:
                if results := job.result():
                    table.rows[program] = results
                    print(report.progress(table, program), file=sys.stderr)
            except (OSError, subprocess.CalledProcessError, race.Mismatch) as failure:
                failures.append(f"FAILED: {program.name}: {failure}\n")
                print(failures[-1], end="", file=sys.stderr)
    return failures


def main() -> int:
    options = parse_options()
    # The workers inherit this, so that all use one version of sprof.
    pinned(options.sprof, options.cache.resolve())
    tables, failed = [], False
    for gcc in options.gcc or ["gcc"]:
        table = report.Table(Toolchain.gcc(gcc).version, [variant.label for variant in options.variants], {})
        failures = fill(table, gcc, options)
        failed |= bool(failures)
        if table.rows:
            tables.append("\n".join([report.markdown(table), *failures]))
            print(tables[-1], flush=True)
            if options.table:
                options.table.write_text("\n".join(tables))
            if options.chart:
                options.chart.write_text(chart.svg(table))
    return failed


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, subprocess.CalledProcessError) as failure:
        sys.exit(f"speedup.py: {failure}")
