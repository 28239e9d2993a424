"""The options that the benchmarks of the corpus share."""

import argparse
import functools
import os
from pathlib import Path

from .builder import Builder, Toolchain, snapshot_sprof
from .corpus import GROUPS, ROOT, Program, all_programs


def select_programs(names: str) -> list[Program]:
    programs = all_programs()
    groups = {program.name: [program] for program in programs}
    groups |= {group: [program for program in programs if program.group == group] for group in GROUPS}
    groups["all"] = [program for group in GROUPS for program in groups[group]]
    if unknown := set(names.split(",")) - groups.keys():
        raise argparse.ArgumentTypeError(f"unknown program '{unknown.pop()}'; choose from {', '.join(groups)}")
    return list(dict.fromkeys(program for name in names.split(",") for program in groups[name]))


def add_programs(parser: argparse.ArgumentParser) -> None:
    text = "names, 'tuning' (default), 'aside', 'shared' or 'all', with commas"
    parser.add_argument("-p", "--programs", type=select_programs, default="tuning", help=text)


def add_processor(parser: argparse.ArgumentParser) -> None:
    last = max(os.sched_getaffinity(0))
    parser.add_argument("--cpu", type=int, default=last, help="the processor to time on (default: the last)")


def add_building(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)), help="compiles at a time")
    add("--keep-recordings", action="store_true", help="reuse recordings although sprof has changed")
    add("--sprof", type=Path, default=ROOT / "build", help="the folder of sprof and sprof.so")
    add(
        "--cache",
        type=Path,
        default=os.environ.get("BENCH_CACHE", ROOT / "build/bench"),
        help="the folder for sources and builds (default: $BENCH_CACHE, or build/bench)",
    )


def add_timing(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-l", "--layouts", type=int, default=8, help="links of each build (default: 8)")
    add("-n", "--rounds", type=int, default=3, help="runs of each link; 0 only compares outputs (default: 3)")
    add_processor(parser)


def builder_for(program: Program, gcc: str, options: argparse.Namespace) -> Builder:
    cache = options.cache.resolve()
    os.environ.setdefault("CORPUS_CACHE", str(cache / "corpus"))
    os.environ.update(JOBS=str(options.jobs), DEBUGINFOD_URLS="", LC_ALL="C")
    return Builder(program, Toolchain.gcc(gcc), pinned(options.sprof, cache), cache, options.keep_recordings)


# One run uses one version of sprof throughout.
pinned = functools.cache(snapshot_sprof)
