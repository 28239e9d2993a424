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
REPORT = re.compile(r"from (\d+) samples.*: (\d+) branches.* pause ([\d.]+) ms", re.DOTALL)
TURN = 0.02  # seconds
ATTACHING = 0.1
SAMPLED_RUNS = 10  # at an overhead of 1%


@dataclass(frozen=True)
class Timing:
    plain: float
    recorded: float
    samples: int
    branches: int
    pause: float  # the longest, in milliseconds


def take_turns(programs: list[subprocess.Popen[bytes]], turn: float = TURN) -> list[float]:
    """Lets stopped programs run in turn, so that a noisy host slows them alike. Returns their wall times."""
    seconds = [0.0 for _ in programs]
    endings = {index: os.pidfd_open(program.pid) for index, program in enumerate(programs)}
    while endings:
        for index, ending in list(endings.items()):
            os.killpg(programs[index].pid, signal.SIGCONT)
            start = time.monotonic()
            ended = select.select([ending], [], [], turn * random.uniform(0.9, 1.1))[0]
            seconds[index] += time.monotonic() - start
            os.killpg(programs[index].pid, signal.SIGSTOP)
            if ended:
                os.close(endings.pop(index))
                if programs[index].wait():
                    sys.exit(f"{programs[index].args!r} failed")
    return seconds


def start_stopped(command: list[str], folder: str | Path) -> subprocess.Popen[bytes]:
    """Its output goes to the file `stdout` in the folder."""
    stopped = ["sh", "-c", 'kill -STOP $$; exec "$@" >stdout', "sh", *command]
    program = subprocess.Popen(stopped, cwd=folder, process_group=0)
    os.waitpid(program.pid, os.WUNTRACED)
    return program


def record_command(arguments: argparse.Namespace) -> list[str]:
    method = [f"--method={arguments.method}"] if arguments.method else []
    return [str(arguments.sprof.resolve()), "record", f"--overhead={arguments.overhead}", *method]


def add_record_options(parser: argparse.ArgumentParser, overhead: float) -> None:
    parser.add_argument("--sprof", type=Path, default=SPROF, help="the recorder to measure")
    parser.add_argument("--method")
    parser.add_argument("--overhead", type=float, default=overhead)


def time_pair(command: list[str], record: list[str]) -> Timing:
    with tempfile.TemporaryDirectory() as scratch:
        plain, recorded = (start_stopped(command, tempfile.mkdtemp(dir=scratch)) for _ in range(2))
        record = [*record, "-v", f"--pid={recorded.pid}"]
        recorder = subprocess.Popen(record, cwd=scratch, stderr=subprocess.PIPE, text=True)
        time.sleep(ATTACHING)
        plain_seconds, recorded_seconds = take_turns([plain, recorded])
        messages = recorder.communicate()[1]
        report = REPORT.search(messages)
        if not report:
            sys.exit(messages)
        return Timing(plain_seconds, recorded_seconds, int(report[1]), int(report[2]), float(report[3]))


def build(program: Program) -> Path:
    exe = CACHE / "recording" / program.name
    if not exe.exists():
        exe.parent.mkdir(parents=True, exist_ok=True)
        run(SCRIPT, "build", program.name, exe, "-O2", *run(SPROF, "flags").split())
    return exe


def time_pairs(program: Program, arguments: argparse.Namespace) -> list[Timing]:
    # One run is too short for a profile at a small overhead. Both get the same addresses, and so the same speed.
    runs = " && ".join(['"$@" >/dev/null'] * min(math.ceil(SAMPLED_RUNS / arguments.overhead), 10))
    command = ["setarch", "-R", "sh", "-c", runs, "sh", *program.reference_command(build(program))]
    timings: list[Timing] = []
    while len(timings) < 2 or sum(timing.recorded for timing in timings) < arguments.seconds:
        timings.append(time_pair(command, record_command(arguments)))
    return timings


def cost_row(name: str, timings: list[Timing]) -> str:
    ratios = [timing.recorded / timing.plain - 1 for timing in timings]
    return (
        f"| {name} | {statistics.mean(timing.samples / timing.recorded for timing in timings):.0f} "
        f"| {statistics.mean(timing.branches / timing.recorded for timing in timings):,.0f} "
        f"| {statistics.mean(ratios):.2%} ± {statistics.stdev(ratios) / math.sqrt(len(ratios)):.2%} "
        f"| {max(timing.pause for timing in timings):.2f} ms |"
    )


def chosen_programs(names: list[str]) -> list[Program]:
    os.environ.setdefault("CORPUS_CACHE", str(CACHE / "corpus"))
    programs = {program.name: program for program in all_programs()}
    return [programs[name] for name in names] or [program for program in programs.values() if program.group == "tuning"]


def cost(arguments: argparse.Namespace) -> None:
    print("| Program | Samples a second | Branches a second | Slow-down | Longest pause |\n|---|--:|--:|--:|--:|")
    every: list[Timing] = []
    for program in chosen_programs(arguments.programs):
        timings = time_pairs(program, arguments)
        print(cost_row(program.name, timings), flush=True)
        every += timings
    print(cost_row("All", every))


def status_of(pid: int, label: str) -> str:
    found = re.search(rf"^{label}:\s*(\S+)", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE)
    return found[1] if found else ""


def kill_once(target: int, folder: str, record: list[str]) -> bool:
    """Kills sprof, its second process or both. Returns whether it was recording by then."""
    recorder = subprocess.Popen([*record, f"--pid={target}"], cwd=folder, stderr=subprocess.DEVNULL)
    time.sleep(random.uniform(0.002, 0.08))
    workers = [int(pid) for pid in Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children").read_text().split()]
    recording = any(int(status_of(worker, "Threads")) > 1 for worker in workers)
    endings = [os.pidfd_open(worker) for worker in workers]
    for victim in random.choice([[recorder.pid], workers, [*workers, recorder.pid]]) or [recorder.pid]:
        os.kill(victim, signal.SIGKILL)
    recorder.wait()
    for ending in endings:
        select.select([ending], [], [])
        os.close(ending)
    return recording


def comes_free(target: subprocess.Popen[bytes]) -> bool:
    deadline = time.monotonic() + 10
    while target.poll() is None and time.monotonic() < deadline:
        if status_of(target.pid, "State") in ("R", "S") and status_of(target.pid, "TracerPid") == "0":
            return True
        time.sleep(0.001)
    return False


def kill_many(command: list[str], count: int, record: list[str]) -> tuple[int, int]:
    """Returns how many kills came while recording, and how many did it harm."""
    recording = harmed = 0
    with tempfile.TemporaryDirectory() as folder:
        target = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        for _ in range(count):
            recording += kill_once(target.pid, folder, record)
            if not comes_free(target):
                harmed += 1
                target.kill()
                target.wait()
                target = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        Path(folder, "stop").touch()
        return recording, harmed + bool(target.wait())


def kills(arguments: argparse.Namespace) -> None:
    targets = ["shapes service stop", "calls waits", "calls pipes", "calls sockets", "calls signals"]
    count, harm = arguments.count // len(targets), 0
    print("| Target | Kills | While recording | Left stopped, dead or wrong |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in ("shapes", "calls"):
            run("gcc", "-O2", "-D_GNU_SOURCE", ROOT / f"gcc-tests/inputs/record/{name}.c", "-o", name, cwd=folder)
        for target in targets:
            name, *scenario = target.split()
            recording, harmed = kill_many([f"{folder}/{name}", *scenario], count, record_command(arguments))
            print(f"| {scenario[0]} | {count} | {recording} | {harmed} |", flush=True)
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
    timing.add_argument("programs", nargs="*", help="default: the tuning programs")
    add_record_options(timing, overhead=2)
    timing.add_argument("--seconds", type=float, default=10, help="of recording, for each program")
    timing.set_defaults(action=cost)
    killing = commands.add_parser("kills", description="Kills either process of sprof, or both, at random moments.")
    killing.add_argument("--count", type=int, default=1000)
    add_record_options(killing, overhead=100)
    killing.set_defaults(action=kills)
    arguments = parser.parse_args()
    arguments.action(arguments)


if __name__ == "__main__":
    main()
