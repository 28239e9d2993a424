#!/usr/bin/env -S python3 -B
"""Measures what recording costs Debian's PostgreSQL and Redis under load. Needs an idle machine.

Each server gets a folder and a Unix socket of its own, and half of the processors; its clients get the rest.
Plain and recorded turns alternate, and each recorded turn is compared with the plain ones on either side."""

import argparse
import csv
import math
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from driver.corpus import ROOT, run

PROCESSORS = sorted(os.sched_getaffinity(0))
HALF = max(len(PROCESSORS) // 2, 1)
ON_SERVER_SIDE = ["taskset", "-c", ",".join(map(str, PROCESSORS[:HALF]))]
ON_CLIENT_SIDE = ["taskset", "-c", ",".join(map(str, PROCESSORS[-HALF:]))]
# PostgreSQL refuses to run as root.
AS_USER = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] if os.geteuid() == 0 else []
ATTACHING = 0.2  # seconds


@dataclass(frozen=True)
class Turn:
    throughput: float  # requests a second
    latency: float  # the 99th percentile, in milliseconds
    seconds: float
    branches: int = 0


class Server(ABC):
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @abstractmethod
    def prepare(self) -> list[str]:
        """Returns the command that starts the server."""

    @abstractmethod
    def fill(self) -> None:
        """Fails until the server answers."""

    @abstractmethod
    def load(self, seconds: int) -> Turn: ...


class PostgreSQL(Server):
    """pgbench's queries that only read, on a table of 500,000 rows."""

    def program(self, name: str) -> str:
        return str(max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}")))

    def pgbench(self, *options: str) -> list[str]:
        return [*ON_CLIENT_SIDE, self.program("pgbench"), f"--host={self.folder}", "-Ubench", *options, "postgres"]

    def prepare(self) -> list[str]:
        run(*AS_USER, self.program("initdb"), "--no-sync", "-Ubench", "-Atrust", "data", cwd=self.folder)
        options = ["-Ddata", f"-k{self.folder}", "-clisten_addresses=", "-cfsync=off", "-cautovacuum=off"]
        return [self.program("postgres"), *options]

    def fill(self) -> None:
        subprocess.run(self.pgbench("--initialize", "--scale=5"), check=True, capture_output=True)

    def load(self, seconds: int) -> Turn:
        options = ["-nS", f"--client={4 * HALF}", f"--time={seconds}", "--log", "--sampling-rate=0.25"]
        with tempfile.TemporaryDirectory(dir=self.folder) as logs:
            report = run(*self.pgbench(*options), cwd=logs)
            lines = [line for log in Path(logs).iterdir() for line in log.read_text().splitlines()]
        latency = statistics.quantiles((int(line.split()[2]) for line in lines), n=100)[-1] / 1000
        return Turn(float(re.findall(r"tps = ([\d.]+)", report)[0]), latency, seconds)


class Redis(Server):
    """redis-benchmark's SET, on 100,000 keys, from 50 clients without pipelining."""

    rate = 100000.0

    def prepare(self) -> list[str]:
        return ["redis-server", "--port", "0", "--unixsocket", "socket", "--save", ""]

    def benchmark(self, count: int) -> dict[str, str]:
        options = ["-s", "socket", "-t", "set", "-r", "100000", "-n", str(count), "--csv"]
        return next(csv.DictReader(run(*ON_CLIENT_SIDE, "redis-benchmark", *options, cwd=self.folder).splitlines()))

    def fill(self) -> None:
        subprocess.run(["redis-cli", "-s", "socket", "ping"], cwd=self.folder, check=True, capture_output=True)
        self.rate = float(self.benchmark(400000)["rps"])

    def load(self, seconds: int) -> Turn:
        count = int(self.rate * seconds)
        result = self.benchmark(count)
        return Turn(float(result["rps"]), float(result["p99_latency_ms"]), count / float(result["rps"]))


SERVERS: dict[str, type[Server]] = {"postgresql": PostgreSQL, "redis": Redis}


@contextmanager
def started(kind: type[Server]) -> Iterator[tuple[Server, int]]:
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/log", "w") as log:
        if AS_USER:
            shutil.chown(folder, "nobody")
        server = kind(Path(folder))
        command = [*ON_SERVER_SIDE, *AS_USER, *server.prepare()]
        with subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process:
            try:
                for tries_left in reversed(range(100)):
                    try:
                        server.fill()
                        break
                    except subprocess.CalledProcessError:
                        if not tries_left or process.poll() is not None:
                            sys.exit(f"the server did not start:\n{Path(log.name).read_text()}")
                        time.sleep(0.1)
                yield server, process.pid
            finally:
                process.send_signal(signal.SIGINT)


def recorded_turn(server: Server, pid: int, sprof: Path, arguments: argparse.Namespace) -> Turn:
    command = [str(sprof), "record", "-v", f"--overhead={arguments.overhead}", f"--pid={pid}"]
    with subprocess.Popen(command, cwd=server.folder, stderr=subprocess.PIPE, text=True) as recorder:
        try:
            time.sleep(ATTACHING)
            turn = server.load(arguments.seconds)
        finally:
            recorder.send_signal(signal.SIGINT)
        messages = recorder.communicate()[1]
    branches = re.search(r"(\d+) branches", messages)
    if not branches:
        sys.exit(messages)
    return replace(turn, branches=int(branches[1]))


def row(label: str, turns: list[Turn], losses: list[float]) -> str:
    cells = [label, f"{statistics.mean(turn.throughput for turn in turns):,.0f}", "", "", "", ""]
    cells[3] = f"{statistics.median(turn.latency for turn in turns):.2f} ms"
    if losses:
        loss, error = statistics.mean(losses), statistics.stdev(losses) / math.sqrt(len(losses))
        rate = sum(turn.branches for turn in turns) / sum(turn.seconds for turn in turns)
        cells[2] = f"{loss:.1%} ± {error:.1%}"
        cells[4] = f"{rate:,.0f}"
        cells[5] = f"{rate / (100 * loss):,.0f}" if loss > 2 * error else "too noisy"
    return f"| {' | '.join(cells)} |"


def measure(name: str, arguments: argparse.Namespace) -> None:
    recorders = {"sprof": ROOT / "build/sprof"} | ({"peer": arguments.peer.resolve()} if arguments.peer else {})
    turns: dict[str, list[Turn]] = {label: [] for label in recorders}
    losses: dict[str, list[float]] = {label: [] for label in recorders}
    with started(SERVERS[name]) as (server, pid):
        server.load(1)
        plain = [server.load(arguments.seconds)]
        for _ in range(arguments.rounds):
            for label, sprof in recorders.items():
                turns[label].append(recorded_turn(server, pid, sprof, arguments))
                time.sleep(ATTACHING)  # so that both kinds of turn start alike
                plain.append(server.load(arguments.seconds))
                losses[label].append(1 - 2 * turns[label][-1].throughput / sum(turn.throughput for turn in plain[-2:]))
    print(row(name, plain, []))
    for label in recorders:
        print(row(f"{name}, {label} at {arguments.overhead:g}%", turns[label], losses[label]), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("servers", nargs="*", help=f"{' or '.join(SERVERS)}; default: both")
    parser.add_argument("--overhead", type=float, default=2)
    parser.add_argument("--seconds", type=int, default=2, help="of each turn")
    parser.add_argument("--rounds", type=int, default=20, help="recorded turns for each recorder")
    parser.add_argument("--peer", type=Path, help="another build's sprof command, to measure beside this one")
    arguments = parser.parse_args()
    if set(arguments.servers) - set(SERVERS) or arguments.rounds < 2:
        parser.error(f"name servers among {', '.join(SERVERS)}, and at least two rounds")
    print("| Server | Requests a second | Loss | 99th percentile | Branches a second | For each 1% lost |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in arguments.servers or SERVERS:
        measure(name, arguments)


if __name__ == "__main__":
    main()
