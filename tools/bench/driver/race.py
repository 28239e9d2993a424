"""Times builds of one program against the first, by `sprof compare`, and compares the files that they write."""

import json
import os
import re
import shlex
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .cache import digest
from .corpus import ROOT, Program

REPORTED_TIME = re.compile(rb"\.\.\. +\d+\.\d+s$", re.MULTILINE)  # SQLite's driver prints its own timings.


class Mismatch(Exception):
    """A build failed, or wrote something else than the first."""


def seconds_in(folders: Sequence[Path], commands: Sequence[Sequence[str]], cpu: int, serial: bool) -> list[float]:
    """Runs each command once in its folder, where its output goes to the file `stdout`."""
    lines = [f"cd {shlex.quote(str(at))} && exec {shlex.join(command)} >stdout" for at, command in zip(folders, commands)]
    options = ["--json", "--rounds=1", f"--timing={'apart' if serial else 'together'}"]
    timer = ["taskset", "-c", str(cpu), str(ROOT / "build/sprof"), "compare", *options, *lines]
    timed = subprocess.run(timer, capture_output=True, text=True, errors="replace")
    if timed.returncode:
        raise Mismatch(timed.stderr.strip())
    return [command["seconds"] for command in json.loads(timed.stdout)["commands"]]


def output_in(folder: Path) -> str:
    return digest(*(REPORTED_TIME.sub(b"", path.read_bytes()) for path in sorted(folder.iterdir())))


def one_round(commands: Sequence[Sequence[str]], cpu: int, serial: bool) -> list[float]:
    """Returns each command's seconds, having checked that all wrote the same."""
    with tempfile.TemporaryDirectory(dir=Path(commands[0][0]).parent) as scratch:
        folders = [Path(tempfile.mkdtemp(dir=scratch)) for _ in commands]
        seconds = seconds_in(folders, commands, cpu, serial)
        outputs = [output_in(folder) for folder in folders]
    for command, output in zip(commands, outputs):
        if output != outputs[0]:
            raise Mismatch(f"the output of {command[0]} differs from that of {commands[0][0]}")
    return seconds


def compare(program: Program, exes: Sequence[Path]) -> None:
    """Checks that all builds write the same, and tells nothing of their speed."""
    one_round([program.reference_command(exe) for exe in exes], max(os.sched_getaffinity(0)), True)


def speedups(program: Program, exes: Sequence[Path], rounds: int, cpu: int, serial: bool) -> list[float]:
    """For each build, the median over the rounds of the first's time divided by its own."""
    commands = [program.reference_command(exe) for exe in exes]
    times = [one_round(commands, cpu, serial) for _ in range(rounds)]
    return [statistics.median(seconds[0] / seconds[index] for seconds in times) for index in range(len(exes))]
