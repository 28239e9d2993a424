#!/usr/bin/env -S python3 -B
"""Measures what recording costs Debian's PostgreSQL and Redis under load. Needs an idle machine.

Each server runs twice, with folders and Unix sockets of its own, on half of the processors; clients get the rest.
One is recorded, and their clients take turns, so that a noisy host slows both alike. In each round they swap roles."""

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
from dataclasses import dataclass
from pathlib import Path

from driver.corpus import ROOT, run
from recording import start_stopped, take_turns

PROCESSORS = sorted(os.sched_getaffinity(0))
HALF = max(len(PROCESSORS) // 2, 1)
ON_SERVER_SIDE = ["taskset", "-c", ",".join(map(str, PROCESSORS[:HALF]))]
ON_CLIENT_SIDE = ["taskset", "-c", ",".join(map(str, PROCESSORS[-HALF:]))]
# PostgreSQL refuses to run as root.
AS_USER = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] if os.geteuid() == 0 else []
ATTACHING = 0.2  # seconds
TURN = 0.1  # so long that the requests which wait through the other's turn are well under 1%


@dataclass(frozen=True)
class Load:
    throughput: float  # requests a second
    latency: float  # the 99th percentile, in milliseconds
    seconds: float
    branches: int


class Server(ABC):
    requests: int  # in a second, roughly
    pid: int

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @abstractmethod
    def prepare(self) -> list[str]:
        """Returns the command that starts the server."""

    @abstractmethod
    def fill(self) -> None:
        """Fails until the server answers."""

    @abstractmethod
    def client(self, requests: int) -> list[str]: ...

    @abstractmethod
    def latency(self, folder: Path) -> float:
        """From what a client left in the folder where it ran."""


class PostgreSQL(Server):
    """pgbench's queries that only read, on a table of 500,000 rows."""

    requests = 40000 * HALF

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

    def client(self, requests: int) -> list[str]:
        clients = 4 * HALF
        options = [f"--client={clients}", f"--transactions={requests // clients}", "--log", "--sampling-rate=0.25"]
        return self.pgbench("-nS", *options)

    def latency(self, folder: Path) -> float:
        lines = [line for log in folder.glob("pgbench_log*") for line in log.read_text().splitlines()]
        return statistics.quantiles((int(line.split()[2]) for line in lines), n=100)[-1] / 1000


class Redis(Server):
    """redis-benchmark's SET, on 100,000 keys, from 50 clients without pipelining."""

    requests = 150000

    def prepare(self) -> list[str]:
        return ["redis-server", "--port", "0", "--unixsocket", "socket", "--save", ""]

    def fill(self) -> None:
        subprocess.run(["redis-cli", "-s", "socket", "ping"], cwd=self.folder, check=True, capture_output=True)

    def client(self, requests: int) -> list[str]:
        options = ["-s", f"{self.folder}/socket", "-t", "set", "-r", "100000", "-n", str(requests), "--csv"]
        return [*ON_CLIENT_SIDE, "redis-benchmark", *options]

    def latency(self, folder: Path) -> float:
        return float(next(csv.DictReader((folder / "stdout").read_text().splitlines()))["p99_latency_ms"])


SERVERS: dict[str, type[Server]] = {"postgresql": PostgreSQL, "redis": Redis}


@contextmanager
def started(kind: type[Server]) -> Iterator[Server]:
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
                server.pid = process.pid
                run(*server.client(server.requests), cwd=folder)
                yield server
            finally:
                process.send_signal(signal.SIGINT)


def one_round(plain: Server, recorded: Server, sprof: Path, arguments: argparse.Namespace) -> tuple[Load, Load]:
    requests = plain.requests * arguments.seconds
    servers = (plain, recorded)
    folders = [Path(tempfile.mkdtemp(dir=server.folder)) for server in servers]
    clients = [start_stopped(server.client(requests), folder) for server, folder in zip(servers, folders)]
    command = [str(sprof), "record", "-v", f"--overhead={arguments.overhead}", f"--pid={recorded.pid}"]
    with subprocess.Popen(command, cwd=folders[1], stderr=subprocess.PIPE, text=True) as recorder:
        try:
            time.sleep(ATTACHING)
            seconds = take_turns(clients, TURN)
        finally:
            recorder.send_signal(signal.SIGINT)
        messages = recorder.communicate()[1]
    branches = re.search(r"(\d+) branches", messages)
    if not branches:
        sys.exit(messages)
    return (
        Load(requests / seconds[0], plain.latency(folders[0]), seconds[0], 0),
        Load(requests / seconds[1], recorded.latency(folders[1]), seconds[1], int(branches[1])),
    )


def row(label: str, rounds: list[tuple[Load, Load]]) -> str:
    plain, recorded = zip(*rounds)
    each = [1 - after.throughput / before.throughput for before, after in rounds]
    losses = [statistics.mean(pair) for pair in zip(each[::2], each[1::2])]
    loss, error = statistics.mean(losses), statistics.stdev(losses) / math.sqrt(len(losses))
    rate = sum(load.branches for load in recorded) / sum(load.seconds for load in recorded)
    cells = [
        label,
        *(f"{statistics.mean(load.throughput for load in loads):,.0f}" for loads in (plain, recorded)),
        f"{loss:.1%} ± {error:.1%}",
        *(f"{statistics.median(load.latency for load in loads):.2f} ms" for loads in (plain, recorded)),
        f"{rate:,.0f}",
        f"{rate / (100 * loss):,.0f}" if loss > 2 * error else "too noisy",
    ]
    return f"| {' | '.join(cells)} |"


def measure(name: str, arguments: argparse.Namespace) -> None:
    recorders = {name: ROOT / "build/sprof"} | ({f"{name}, peer": arguments.peer.resolve()} if arguments.peer else {})
    with started(SERVERS[name]) as one, started(SERVERS[name]) as other:
        for label, sprof in recorders.items():
            roles = [(one, other), (other, one)] * arguments.rounds
            print(row(label, [one_round(plain, recorded, sprof, arguments) for plain, recorded in roles]), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("servers", nargs="*", help=f"{' or '.join(SERVERS)}; default: both")
    parser.add_argument("--overhead", type=float, default=2)
    parser.add_argument("--seconds", type=int, default=2, help="of load on each server in a round, roughly")
    parser.add_argument("--rounds", type=int, default=5, help="in each of the two roles")
    parser.add_argument("--peer", type=Path, help="another build's sprof command, to measure beside this one")
    arguments = parser.parse_args()
    if set(arguments.servers) - set(SERVERS) or arguments.rounds < 2:
        parser.error(f"name servers among {', '.join(SERVERS)}, and at least two rounds")
    columns = ["Requests a second", "Recorded", "Loss", "99th percentile", "Recorded", "Branches a second", "For each 1%"]
    print(f"| Server | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name in arguments.servers or SERVERS:
        measure(name, arguments)


if __name__ == "__main__":
    main()
