#!/usr/bin/env -S python3 -B
"""Measures sprof convert beside create_gcov, and on recordings of 2 GB."""

import argparse
import os
import signal
import struct
import subprocess
import time
from array import array
from pathlib import Path

from driver.corpus import ROOT, SCRIPT, Program, all_programs, run
from driver.cost import Command, Cost, costs, peak_megabytes

SPROF = ROOT / "build/sprof"
PERF_RECORD = ("perf", "record", "--no-buildid-cache", "-e", "cpu-clock:u")
PIPE_HEADER_SIZE = 16
SAMPLE, FINISHED_ROUND = 9, 68
TIME_WORD = 3  # of a sample, in both kinds of recording
ROUND_SIZE = 1 << 20


def measure(commands: list[Command], rounds: int) -> tuple[list[Cost], str]:
    """The costs, and two cells of a table for each."""
    results = costs(commands, rounds)
    cells = (f"{cost.cpu:.0f} | {peak_megabytes(command):.0f}" for cost, command in zip(results, commands))
    return results, " | ".join(cells)


def build(program: Program, folder: Path) -> Path:
    """create_gcov 0.19 cannot read DWARF 5."""
    exe = folder / program.name
    if not exe.exists():
        run(SCRIPT, "build", program.name, exe, "-O2", "-g", "-gdwarf-4")
    return exe


def beside_create_gcov(programs: list[Program], folder: Path, runs: int) -> None:
    print("| Program | Recording, MB | create_gcov: CPU, ms | Peak, MB | sprof: CPU, ms | Peak, MB | Times as fast |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for program in programs:
        exe, data = build(program, folder), folder / "perf.data"
        record_samples(program, exe, data)
        print(f"| {program.name} | {compare(exe, data, runs)} |", flush=True)
        lengthen(data, 50_000_000)
        print(f"| {program.name}, lengthened | {compare(exe, data, runs)} |", flush=True)


def compare(exe: Path, data: Path, runs: int) -> str:
    options = (f"--binary={exe}", f"--profile={data}", "-gcov_version=2", "-use_lbr=false")
    theirs, ours = exe.with_name("theirs.afdo"), exe.with_name("ours.afdo")
    (rival, own), cells = measure(
        [["create_gcov", *options, f"--gcov={theirs}"], [SPROF, "convert", *options, f"--gcov={ours}"]], runs
    )
    run(SPROF, "show", theirs)  # fails if create_gcov wrote an empty profile
    return f"{data.stat().st_size / 1e6:.1f} | {cells} | {rival.cpu / own.cpu:.1f}"


def record_samples(program: Program, exe: Path, data: Path) -> None:
    program.train(exe, "sh", "-c", '"$@" >"$0"', data, *PERF_RECORD, "-F", "10000", "-o", "-", "--")


def record_branches(program: Program, exe: Path, data: Path) -> None:
    """Steps through a few seconds of the program, from just after its start."""
    stepper = exe.with_name("step-branches")
    run("cc", "-O2", ROOT / "gcc-tests/inputs/step-branches.c", "-o", stepper, "-lZydis")
    with subprocess.Popen([stepper, data, *program.reference_command(exe)], stdout=subprocess.DEVNULL) as tracer:
        time.sleep(0.5)
        child = int(Path(f"/proc/{tracer.pid}/task/{tracer.pid}/children").read_text())
        os.kill(child, signal.SIGTRAP)
        time.sleep(10)
        os.kill(child, signal.SIGKILL)


def lengthen(data: Path, size: int) -> None:
    """Repeats the samples of a recording in pipe form, as time goes on."""
    original, records, at = data.read_bytes(), [], PIPE_HEADER_SIZE
    while at < len(original):
        kind, _, length = struct.unpack_from("<IHH", original, at)
        records.append((kind, original[at : at + length]))
        at += length
    samples = [record for kind, record in records if kind == SAMPLE]
    samples = [sample for sample in samples if len(sample) == len(samples[0])]
    words = array("Q", b"".join(samples))
    words *= 1 + ROUND_SIZE // (8 * len(words))
    stride, now = len(samples[0]) // 8, max(words[TIME_WORD :: len(samples[0]) // 8])
    with data.open("ab") as out:
        while out.tell() < size:
            words[TIME_WORD::stride] = array("Q", range(now, now := now + len(words) // stride))
            out.write(words.tobytes() + struct.pack("<IHH", FINISHED_ROUND, 0, 8))


def long_recordings(program: Program, folder: Path) -> None:
    print(f"\n| 2 GB recording of {program.name} | CPU, ms | Peak, MB |\n|---|--:|--:|")
    exe, data = build(program, folder), folder / "long.data"
    for kind, record in (("plain samples", record_samples), ("branch stacks", record_branches)):
        record(program, exe, data)
        lengthen(data, 2 << 30)
        _, cells = measure([[SPROF, "convert", data, "-o", folder / "long.sprof"]], 1)
        print(f"| {kind} | {cells} |", flush=True)
        data.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("-p", "--programs", default="lua,sqlite,yaml-cpp", help="names, with commas (default: %(default)s)")
    add("-n", "--runs", type=int, default=9, help="of which the median counts (default: 9)")
    add("--short", action="store_true", help="leave out the long recordings, which are of the first program")
    add("--cache", type=Path, default=os.environ.get("BENCH_CACHE", ROOT / "build/bench"), help="as for speedup.py")
    options = parser.parse_args()
    cache = options.cache.resolve()
    os.environ.setdefault("CORPUS_CACHE", str(cache / "corpus"))
    known = {program.name: program for program in all_programs()}
    names = options.programs.split(",")
    if options.runs < 1 or not known.keys() >= set(names):
        parser.error(f"--runs must be at least 1, and programs among {', '.join(known)}")
    folder = cache / "converting"
    folder.mkdir(parents=True, exist_ok=True)
    beside_create_gcov([known[name] for name in names], folder, options.runs)
    if not options.short:
        long_recordings(known[names[0]], folder)


if __name__ == "__main__":
    main()
