"""Times builds of one program against the first.

All builds run at once on one processor. The scheduler alternates them every few milliseconds, so a
noisy host slows them alike, and their CPU times compare far more finely than those of consecutive runs.
"""

import os
import random
import re
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .cache import digest
from .corpus import Program

REPORTED_TIME = re.compile(rb"\.\.\. +\d+\.\d+s$", re.MULTILINE)  # SQLite's driver prints its own timings.


class Mismatch(Exception):
    """A build failed, or wrote something else than the first."""


class Run:
    def __init__(self, command: Sequence[str], scratch: str, cpu: int) -> None:
        self.exe, self.folder = command[0], Path(tempfile.mkdtemp(dir=scratch))
        self.seconds = 0.0
        with open(self.folder / "stdout", "wb") as out:
            self.child = subprocess.Popen(
                ["taskset", "-c", str(cpu), *command], cwd=self.folder, stdin=subprocess.DEVNULL, stdout=out
            )

    def wait(self) -> None:
        if self.child.returncode is None:
            _, self.child.returncode, usage = os.wait4(self.child.pid, 0)
            self.seconds = usage.ru_utime + usage.ru_stime

    def output(self) -> str:
        if self.child.returncode:
            raise Mismatch(f"{self.exe} failed with wait status {self.child.returncode}")
        return digest(*(REPORTED_TIME.sub(b"", path.read_bytes()) for path in sorted(self.folder.iterdir())))


def one_round(commands: Sequence[Sequence[str]], cpu: int, serial: bool) -> list[float]:
    """Returns each command's CPU seconds, having checked that all wrote the same."""
    runs = {}
    with tempfile.TemporaryDirectory(dir=Path(commands[0][0]).parent) as scratch:
        for index in random.sample(range(len(commands)), len(commands)):
            runs[index] = Run(commands[index], scratch, cpu)
            if serial:
                runs[index].wait()
        for run in runs.values():
            run.wait()
        expected = runs[0].output()
        for index in range(1, len(runs)):
            if runs[index].output() != expected:
                raise Mismatch(f"the output of {runs[index].exe} differs from that of {runs[0].exe}")
    return [runs[index].seconds for index in range(len(runs))]


def compare(program: Program, exes: Sequence[Path]) -> None:
    """Checks that all builds write the same, and tells nothing of their speed."""
    one_round([program.reference_command(exe) for exe in exes], max(os.sched_getaffinity(0)), True)


def speedups(program: Program, exes: Sequence[Path], rounds: int, cpu: int, serial: bool) -> list[float]:
    """For each build, the median over the rounds of the first's time divided by its own."""
    commands = [program.reference_command(exe) for exe in exes]
    times = [one_round(commands, cpu, serial) for _ in range(rounds)]
    return [statistics.median(seconds[0] / seconds[index] for seconds in times) for index in range(len(exes))]
