#!/usr/bin/env -S python3 -B
"""Measures what sprof record costs a running program, and whether killing it does harm."""

import argparse
import math
import os
import random
import re
import select
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from driver.corpus import ROOT, SCRIPT, Program, all_programs, run

SPROF = ROOT / "build/sprof"
CACHE = Path(os.environ.get("BENCH_CACHE", ROOT / "build/bench")).resolve()
REPORT = re.compile(r"from (\d+) samples.* pause ([\d.]+) ms", re.DOTALL)
TURN = 0.02  # seconds


@dataclass(frozen=True)
class Timing:
    plain: float
    recorded: float
    samples: int
    pause: float  # the longest, in milliseconds


def take_turns(programs: list[subprocess.Popen[bytes]]) -> list[float]:
    """Lets stopped programs run in turn, so that a noisy host slows them alike. Returns their wall times."""
    seconds = [0.0 for _ in programs]
    endings = {index: os.pidfd_open(program.pid) for index, program in enumerate(programs)}
    while endings:
        for index, ending in list(endings.items()):
            os.killpg(programs[index].pid, signal.SIGCONT)
            start = time.monotonic()
            ended = select.select([ending], [], [], TURN * random.uniform(0.9, 1.1))[0]
            seconds[index] += time.monotonic() - start
            os.killpg(programs[index].pid, signal.SIGSTOP)
            if ended:
                os.close(endings.pop(index))
                if programs[index].wait():
                    sys.exit(f"{programs[index].args!r} failed")
    return seconds


def start_stopped(command: list[str], folder: str) -> subprocess.Popen[bytes]:
    # One run is too short for a profile at 2%.
    thrice = ["sh", "-c", 'kill -STOP $$; "$@" && "$@" && "$@"', "sh", *command]
    program = subprocess.Popen(thrice, cwd=tempfile.mkdtemp(dir=folder), stdout=subprocess.DEVNULL, process_group=0)
    os.waitpid(program.pid, os.WUNTRACED)
    return program


def time_pair(command: list[str], overhead: float) -> Timing:
    with tempfile.TemporaryDirectory() as scratch:
        plain, recorded = start_stopped(command, scratch), start_stopped(command, scratch)
        record = [str(SPROF), "record", "-v", f"--overhead={overhead}", f"--pid={recorded.pid}"]
        recorder = subprocess.Popen(record, cwd=scratch, stderr=subprocess.PIPE, text=True)
        plain_seconds, recorded_seconds = take_turns([plain, recorded])
        messages = recorder.communicate()[1]
        report = REPORT.search(messages)
        if not report:
            sys.exit(messages)
        return Timing(plain_seconds, recorded_seconds, int(report[1]), float(report[2]))


def build(program: Program) -> Path:
    exe = CACHE / "recording" / program.name
    if not exe.exists():
        exe.parent.mkdir(parents=True, exist_ok=True)
        run(SCRIPT, "build", program.name, exe, "-O2", *run(SPROF, "flags").split())
    return exe


def cost_row(program: Program, overhead: float, seconds: float) -> str:
    command = program.reference_command(build(program))
    timings: list[Timing] = []
    while len(timings) < 3 or sum(timing.recorded for timing in timings) < seconds:
        timings.append(time_pair(command, overhead))
    ratios = [timing.recorded / timing.plain - 1 for timing in timings]
    return (
        f"| {program.name} | {statistics.mean(timing.samples / timing.recorded for timing in timings):.0f} "
        f"| {statistics.mean(ratios):.1%} ± {statistics.stdev(ratios) / math.sqrt(len(ratios)):.1%} "
        f"| {max(timing.pause for timing in timings):.2f} ms |"
    )


def cost(arguments: argparse.Namespace) -> None:
    os.environ.setdefault("CORPUS_CACHE", str(CACHE / "corpus"))
    programs = {program.name: program for program in all_programs()}
    print("| Program | Samples a second | Slow-down | Longest pause |\n|---|---|---|---|")
    for name in arguments.programs or programs:
        print(cost_row(programs[name], arguments.overhead, arguments.seconds), flush=True)


def status_of(pid: int, label: str) -> str:
    found = re.search(rf"^{label}:\s*(\S+)", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE)
    return found[1] if found else ""


def kill_once(target: int, folder: str, whole: bool) -> bool:
    """Returns whether the target was attached just before the kill."""
    command = [str(SPROF), "record", "--overhead=100", f"--pid={target}"]
    recorder = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
    time.sleep(random.uniform(0.002, 0.03))
    workers = Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children").read_text().split()
    attached = status_of(target, "TracerPid") != "0"
    for worker in workers if whole else []:
        os.kill(int(worker), signal.SIGKILL)
    recorder.kill()
    recorder.wait()
    return attached


def comes_free(target: subprocess.Popen[bytes]) -> bool:
    deadline = time.monotonic() + 10
    while target.poll() is None and time.monotonic() < deadline:
        if status_of(target.pid, "State") in ("R", "S") and status_of(target.pid, "TracerPid") == "0":
            return True
        time.sleep(0.001)
    return False


def kill_many(command: list[str], count: int, whole: bool) -> tuple[int, int]:
    """Returns how many kills found the target attached, and how many did it harm."""
    attached = harmed = 0
    with tempfile.TemporaryDirectory() as folder:
        target = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        for _ in range(count):
            attached += kill_once(target.pid, folder, whole)
            if not comes_free(target):
                harmed += 1
                target.kill()
                target.wait()
                target = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        Path(folder, "stop").touch()
        return attached, harmed + bool(target.wait())


def kills(arguments: argparse.Namespace) -> None:
    targets = ["shapes service stop", "calls waits", "calls pipes", "calls sockets", "calls signals"]
    count, harm = arguments.count // len(targets), 0
    print("| Target | Kills | While attached | Left stopped, dead or wrong |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in ("shapes", "calls"):
            run("gcc", "-O2", "-D_GNU_SOURCE", ROOT / f"gcc-tests/inputs/record/{name}.c", "-o", name, cwd=folder)
        for target in targets:
            name, *scenario = target.split()
            attached, harmed = kill_many([f"{folder}/{name}", *scenario], count, arguments.whole)
            print(f"| {scenario[0]} | {count} | {attached} | {harmed} |", flush=True)
            harm += harmed
    sys.exit(bool(harm))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    timing = commands.add_parser(
        "cost",
        description="A plain and a recorded run take turns of 20 ms; needs an idle machine. The slow-down is "
        "in wall time, and comes with its standard error.",
    )
    timing.add_argument("programs", nargs="*", help="default: all")
    timing.add_argument("--overhead", type=float, default=2)
    timing.add_argument("--seconds", type=float, default=10, help="of recording, for each program")
    timing.set_defaults(action=cost)
    killing = commands.add_parser("kills", description="Kills the recorder at random moments, at its highest rate.")
    killing.add_argument("--count", type=int, default=1000)
    killing.add_argument("--whole", action="store_true", help="kill its worker process too")
    killing.set_defaults(action=kills)
    arguments = parser.parse_args()
    arguments.action(arguments)


if __name__ == "__main__":
    main()
