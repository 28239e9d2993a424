"""Results as Markdown tables."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean, stdev

from .corpus import GROUPS, Program


@dataclass(frozen=True)
class Result:
    by_layout: Sequence[float]  # speed-ups over -O2
    text_size: int
    compile_seconds: float
    shortfall: str

    @property
    def speedup(self) -> float:
        return geometric_mean(self.by_layout)

    @property
    def error(self) -> float:
        """The standard error of `speedup`."""
        count = len(self.by_layout)
        return stdev(self.by_layout) / math.sqrt(count) if count > 1 else math.nan


@dataclass(frozen=True)
class Table:
    compiler: str
    variants: list[str]  # the first is -O2
    rows: dict[Program, list[Result]]


def name_of(program: Program) -> str:
    return program.name + "*" * (program.group == "aside")


def progress(table: Table, program: Program) -> str:
    cells = [f"{name} {'†' * bool(r.shortfall)}{r.speedup:.3f} ±{r.error:.3f}" for name, r in zip(table.variants, table.rows[program])]
    return f"{program.name}: {', '.join(cells[1:])}"


def ratios(table: Table, value: Callable[[Result], float]) -> dict[str, list[float]]:
    """Rows of each variant's value over -O2's: for each group its programs, and then their geometric mean."""
    rows: dict[str, list[float]] = {}
    for group, title in GROUPS.items():
        members = {
            name_of(program): [value(result) / value(results[0]) for result in results[1:]]
            for program, results in table.rows.items()
            if program.group == group
        }
        if members:
            rows |= members | {f"Mean: {title}": [geometric_mean(column) for column in zip(*members.values())]}
    return rows


def grid(lines: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines = [lines[0], ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])], *lines[1:]]
    padded = [[line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])] for line in lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in padded)


def section(table: Table, title: str, value: Callable[[Result], float], digits: int, base: str = "") -> str:
    """With a format for the `base`, a column shows -O2's own value."""
    own = {name_of(program): base.format(value(results[0])) for program, results in table.rows.items()}
    lines = [[title, *["-O2"] * bool(base), *table.variants[1:]]]
    short = {(name_of(p), i) for p, results in table.rows.items() for i, r in enumerate(results[1:]) if r.shortfall}
    for name, row in ratios(table, value).items():
        cells = ["†" * ((name, column) in short) + f"{ratio:.{digits}f}" for column, ratio in enumerate(row)]
        lines.append([name, *[own.get(name, "")] * bool(base), *cells])
    return grid(lines)


def shortfalls(table: Table) -> list[str]:
    return [
        f"† {program.name}, {variant}: {result.shortfall}.\n"
        for program, results in table.rows.items()
        for variant, result in zip(table.variants, results)
        if result.shortfall
    ]


def markdown(table: Table) -> str:
    return "\n".join(
        [
            f"{table.compiler}, relative to plain -O2:\n",
            section(table, "Speed", lambda result: result.speedup, 3),
            section(table, "Size of .text", lambda result: result.text_size / 1000, 2, "{:,.0f} kB"),
            section(table, "Compile time", lambda result: result.compile_seconds, 2, "{:.1f} s"),
            *shortfalls(table),
        ]
    )
