"""What short commands cost, side by side."""

import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

Command = list[str | Path]


@dataclass
class Cost:
    """Medians, in milliseconds."""

    cpu: float
    wall: float


def run_once(command: Command) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return Cost(1000 * (usage.ru_utime + usage.ru_stime), 1000 * (time.perf_counter() - start))


def costs(commands: list[Command], rounds: int) -> list[Cost]:
    """Runs the commands in turn, so that a change in the machine's load touches all alike."""
    runs = [[run_once(command) for command in commands] for _ in range(rounds)]
    return [
        Cost(statistics.median(run.cpu for run in own), statistics.median(run.wall for run in own))
        for own in zip(*runs)
    ]


def peak_megabytes(command: Command) -> float:
    """GNU time starts the command, since a child of Python's would inherit Python's peak."""
    result = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True, check=True)
    return int(result.stderr.split()[-1]) / 1024
