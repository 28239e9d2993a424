#!/usr/bin/env -S python3 -B
"""Builds changed source from the profile of the old source, and compares that with a fresh profile.

The overlap is that of the block counts that the plugin loads. Beside it stands the overlap of two
fresh recordings, which no stale profile can be expected to beat. Timing adds the share of the
samples that `sprof check` finds dropped, the speed-ups over -O2, and the time to compile over that
with the fresh profile.
"""

import argparse
import json
import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean

from driver import edits, race, report, rivals, sampled
from driver.builder import Build, Builder
from driver.cache import digest, once
from driver.corpus import SCRIPT, all_programs, run
from driver.options import add_building, add_timing, builder_for

USUAL = {"lua": ["release", *edits.EDITS], "sqlite": ["release"], "yaml-cpp": ["release", *edits.EDITS, "namespace"]}
OLD_NAMESPACE, NEW_NAMESPACE = "YAML", "DOCS"
DUMP_LINE = re.compile(r"^;; Function .*\((\S+), funcdef_no|^block (\d+): (\d+)", re.MULTILINE)

Counts = Counter[tuple[str, str, str]]  # by unit, function and block


def rename_namespace(folder: Path) -> None:
    edits.replace_names(folder, {OLD_NAMESPACE: NEW_NAMESPACE})


@contextmanager
def changed_source(builder: Builder, case: str) -> Iterator[None]:
    """Meanwhile the corpus script compiles the changed source."""

    def fill(into: Path) -> None:
        shutil.copytree(run(SCRIPT, "source", builder.program.name).strip(), into / "source", symlinks=True)
        edit: Callable[[Path], None] = edits.EDITS.get(case, rename_namespace)
        edit(into / "source")

    if case == "release":
        name, value = "CORPUS_SUITE", "trixie"
    else:
        folder = builder.cache / "edited" / f"{builder.program.name}-{case}-{digest(Path(edits.__file__))}"
        name, value = "CORPUS_SOURCE", str(once(folder, fill) / "source")
    os.environ[name] = value
    try:
        yield
    finally:
        del os.environ[name]


def recording(builder: Builder, exact: bool, repeat: bool = False) -> Path:
    def fill(profile: Path) -> None:
        sampled.record(builder, sampled.block_map(builder).exe, profile, *["--exact"] * exact)

    return sampled.recording(builder, ("exact" if exact else "round1") + "-repeat" * repeat, fill)


def flags_for(builder: Builder, profile: Path, rules: Path | None = None) -> list[str]:
    return run(builder.sprof, "flags", profile, *["--remap", str(rules)] * bool(rules)).split()


def loaded_counts(builder: Builder, flags: list[str]) -> Counts:
    """-flto stops each compile soon after the counts are set."""

    def fill(folder: Path) -> None:
        builder.toolchain.corpus(
            "compile", builder.program.name, folder, *builder.flags, "-flto", *flags, "-fplugin-arg-sprof-dump"
        )

    counts: Counts = Counter()
    for dump in once(builder.place("counts", flags), fill).glob("*i.sprof"):
        function = ""
        for name, block, count in DUMP_LINE.findall(dump.read_text(errors="replace")):
            function = name or function
            counts[dump.name, function, block] += int(count or 0)
    return counts


def overlap(a: Counts, b: Counts) -> str:
    total_a, total_b = a.total() or 1, b.total() or 1
    return f"{sum(min(count / total_a, b[key] / total_b) for key, count in a.items()):.1%}"


def rule_files(builder: Builder, case: str, profile: Path) -> dict[str, Path | None]:
    """The ways to use the profile, by what their rows are called."""
    if case != "namespace":
        return {case: None}
    old, new = (f"{len(name)}{name}" for name in (OLD_NAMESPACE, NEW_NAMESPACE))
    bodies = re.findall(r"^function _Z(\w+)", run(builder.sprof, "convert", profile, "--to", "text", "-o", "-"), re.MULTILINE)
    outline, full = profile.with_name("outline.rules"), profile.with_name("full.rules")
    outline.write_text("".join(f"encoding {name} {name.replace(old, new)}\n" for name in bodies if old in name))
    full.write_text(f"name {old} {new}\n")
    return {"namespace, no rules": None, "namespace, outline functions' rules": outline, "namespace, full rules": full}


def timing(builder: Builder, old: Path, stale: Build, fresh: Build, options: argparse.Namespace) -> list[str]:
    verdict = json.loads(run(builder.sprof, "check", "--json", "--min-matched", "0", old, stale.exe))
    builds = [rivals.plain(builder, []), fresh, stale]
    ratios = [
        race.speedups(builder.program, [build.link(layout) for build in builds], options.rounds, options.cpu, False)
        for layout in range(options.layouts)
    ]
    _, fresh_speed, stale_speed = map(geometric_mean, zip(*ratios))
    kept = f"{(stale_speed - 1) / (fresh_speed - 1):.0%}" if fresh_speed > 1.01 else "-"
    compile_time = f"{stale.compile_seconds / fresh.compile_seconds:.2f}"
    return [f"{verdict['dropped']:.2f}%", f"{fresh_speed:.3f}", f"{stale_speed:.3f}", kept, compile_time]


def measure(builder: Builder, case: str, options: argparse.Namespace) -> Iterator[list[str]]:
    old = recording(builder, options.exact)
    with changed_source(builder, case):
        fresh_flags = flags_for(builder, recording(builder, options.exact))
        fresh = loaded_counts(builder, fresh_flags)
        repeat = overlap(fresh, loaded_counts(builder, flags_for(builder, recording(builder, options.exact, repeat=True))))
        for label, rules in rule_files(builder, case, old).items():
            flags = flags_for(builder, old, rules)
            row = [f"{builder.program.name}: {label}", overlap(fresh, loaded_counts(builder, flags)), repeat]
            if options.rounds:
                row += timing(builder, old, builder.build("sprof", flags), builder.build("sprof", fresh_flags), options)
            yield row


def parse_options() -> argparse.Namespace:
    cases = {"release": "the version of two years later", **{name: str(edit.__doc__) for name, edit in edits.EDITS.items()}}
    cases["namespace"] = "yaml-cpp's namespace renamed, with and without rules"
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(["cases:", *(f"  {name:11}{summary}" for name, summary in cases.items())]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("-p", "--program", action="append", choices=list(USUAL), help="may be repeated (default: all)")
    add("-c", "--case", action="append", choices=list(cases), help="may be repeated (default: all that suit a program)")
    add_timing(parser)
    add("--exact", action="store_true", help="count under callgrind: slow, but free of sampling noise")
    add("--gcc", default="gcc", help="the compiler")
    add_building(parser)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    timed = ["Dropped", "Fresh", "Stale", "Gain kept", "Compile time"]
    rows = [["Case", "Overlap", "Of two fresh", *timed * bool(options.rounds)]]
    for program in all_programs():
        if program.name not in (options.program or USUAL):
            continue
        builder = builder_for(program, options.gcc, options)
        for case in USUAL[program.name]:
            if not options.case or case in options.case:
                rows += measure(builder, case, options)
    print(report.grid(rows), end="")


if __name__ == "__main__":
    main()
