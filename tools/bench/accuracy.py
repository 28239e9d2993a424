#!/usr/bin/env -S python3 -B
"""Compares the block counts that sprof loads with those of -fprofile-generate.

The error is the sum of the absolute differences over the sum of the true counts, over all blocks,
after scaling the two totals to be equal. From exact counts (of the reference run, since callgrind is
slow) that is the mapping error; from bursts (of the training run) it includes the sampling error.
"""

import argparse
import ast
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from driver import sampled
from driver.builder import Builder
from driver.cache import once
from driver.corpus import all_programs, run
from driver.options import add_building, builder_for

HEADER = re.compile(r"^;; Function .*\((\S+), funcdef_no=\d+, decl_uid=(\d+)", re.MULTILINE)
BODY = re.compile(r"^(\S.*)\n\{\n((?:.*\n)*?)\}$", re.MULTILINE)
BLOCK = re.compile(r"^  <bb \d+> .*\n(?:(?!  <bb ).*\n)*", re.MULTILINE)
COUNT = re.compile(r".*\[count: (\d+)\]")
NEVER_RAN = re.compile(r"^(\S+)/\d+ \(.*\n(?:  .*\n)*?  Function flags:.*globally 0", re.MULTILINE)
STATEMENT = re.compile(r"^  (?![#/ <]|goto <|else)(.*)", re.MULTILINE)

# A block is its first statement ("" if it has none) and its count.
Blocks = list[tuple[str, int]]

# A function is known by its unit, or by "" if the units share it; and by its name.
Counts = dict[tuple[str, str], list[Blocks]]


def block_from(text: str) -> tuple[str, int]:
    statement, count = STATEMENT.search(text), COUNT.match(text)
    return re.sub(r"D\.\d+|<L?\d+>|<bb.*", "", statement[1]) if statement else "", int(count[1]) if count else 0


def functions_in(dump: Path) -> Iterator[tuple[str, Blocks]]:
    """The dump ends with the bodies as the pass left them. Only earlier headers have linkage names."""
    text = dump.read_text(errors="replace")
    never_ran = set(NEVER_RAN.findall(text))
    names = {uid: name for name, uid in HEADER.findall(text)}
    bodies = {uid: body for head, body in BODY.findall(text) for uid in re.findall(r"D\.(\d+) \(", head)}
    for uid in names.keys() & bodies.keys():
        blocks = map(block_from, BLOCK.findall(bodies[uid]))
        yield names[uid], [(first, 0 if names[uid] in never_ran else count) for first, count in blocks]


def compile_for_counts(builder: Builder, folder: Path, dump: str, flags: Sequence[str]) -> Counts:
    """-flto stops each compile soon after the counts are set."""
    builder.toolchain.corpus("compile", builder.program.name, folder, *builder.flags, "-flto", *flags)
    counts: Counts = defaultdict(list)
    for path in sorted(folder.glob(f"*i.{dump}")):
        for name, blocks in functions_in(path):
            shared = name.startswith("_Z") and not re.match(r"_ZZ?L|.*_GLOBAL__N", name)
            counts["" if shared else path.name.rsplit(".", 3)[0], name].append(blocks)
        path.unlink()
    return counts


def run_reference(builder: Builder, exe: Path, *wrapper: str | Path) -> None:
    with tempfile.TemporaryDirectory(dir=exe.parent) as scratch:
        run(*wrapper, *builder.program.reference_command(exe), cwd=scratch)


def true_counts(builder: Builder, workload: str) -> Counts:
    def instrument(folder: Path) -> None:
        builder.compile(folder, ["-fprofile-generate"])

    folder = once(builder.place("instrumented"), instrument)

    def fill(into: Path) -> None:
        for stale in folder.glob("*.gcda"):
            stale.unlink()
        if workload == "ref":
            run_reference(builder, folder / "program")
        else:
            builder.program.train(folder / "program")
        flags = ["-fprofile-use", "-fno-vpt", "-fdump-ipa-profile-uid"]
        (into / "counts").write_text(repr(dict(compile_for_counts(builder, folder, "profile", flags))))

    counts: Counts = ast.literal_eval((once(folder / workload, fill) / "counts").read_text())
    return counts


def loaded_counts(builder: Builder, profile: Path) -> Counts:
    flags = [*run(builder.sprof, "flags", profile).split(), "-fplugin-arg-sprof-dump"]
    with tempfile.TemporaryDirectory(dir=profile.parent) as scratch:
        return compile_for_counts(builder, Path(scratch), "sprof", flags)


def aligned(pattern: Blocks, other: Blocks) -> list[int | None]:
    """For each block of the pattern, the count of its like in the other. Instrumentation adds empty blocks."""
    counts: list[int | None] = [None] * len(pattern)
    ours, theirs = ([re.sub(r"_\d+|\[[\d.]+%\]", "", text) for text, _ in side] for side in (pattern, other))
    matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
    for start, other_start, size in matcher.get_matching_blocks():
        counts[start : start + size] = [count for _, count in other[other_start : other_start + size]]
    return counts


def weight(blocks: Blocks) -> int:
    return sum(count for _, count in blocks)


def pairs_of(truth: Counts, loaded: Counts) -> dict[str, list[tuple[int, int]]]:
    """Instrumentation divides a shared function's counts among its copies; sprof gives each copy all."""
    pairs = {}
    for key, copies in truth.items():
        busiest = max(copies, key=weight)
        true = [sum(filter(None, column)) for column in zip(*(aligned(busiest, copy) for copy in copies))]
        ours = aligned(busiest, max(loaded.get(key, [[]]), key=weight))
        pairs[" ".join(key).strip()] = [
            (count, our or 0) for (text, _), count, our in zip(busiest, true, ours) if text or our is not None
        ]
    return pairs


def describe_error(truth: Counts, loaded: Counts, worst: int) -> str:
    pairs = pairs_of(truth, loaded)
    total = sum(true for blocks in pairs.values() for true, _ in blocks)
    scale = total / max(sum(ours for blocks in pairs.values() for _, ours in blocks), 1)
    errors = {name: sum(abs(true - ours * scale) for true, ours in blocks) / total for name, blocks in pairs.items()}
    names = sorted(errors, key=errors.__getitem__, reverse=True)[:worst]
    return "\n".join([f"{sum(errors.values()):.1%}", *(f"  {errors[name]:6.2%} {name}" for name in names)])


def exact_profile(builder: Builder) -> Path:
    def fill(profile: Path) -> None:
        run_reference(builder, sampled.block_map(builder).exe, builder.sprof, "record", "--exact", "-o", profile, "--")

    return sampled.recording(builder, "exact-reference", fill)


def burst_profile(builder: Builder) -> Path:
    return sampled.recording(builder, "round1", lambda to: sampled.record(builder, sampled.block_map(builder).exe, to))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    programs = {program.name: program for program in all_programs()}
    parser.add_argument("-p", "--program", action="append", choices=list(programs), help="may be repeated (default: all)")
    parser.add_argument("--worst", type=int, default=3, help="functions to name (default: 3)")
    parser.add_argument("--gcc", default="gcc", help="the compiler")
    add_building(parser)
    options = parser.parse_args()
    for name in options.program or programs:
        builder = builder_for(programs[name], options.gcc, options)
        for title, workload, record in ("exact counts", "ref", exact_profile), ("bursts", "train", burst_profile):
            error = describe_error(true_counts(builder, workload), loaded_counts(builder, record(builder)), options.worst)
            print(f"{name}, from {title}: {error}", flush=True)


if __name__ == "__main__":
    main()
