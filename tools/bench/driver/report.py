"""Results as Markdown tables."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean, stdev

from .corpus import Program


@dataclass(frozen=True)
class Result:
    by_layout: Sequence[float]  # speed-ups over -O2
    text_size: int
    compile_seconds: float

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
    return program.name + "*" * program.set_aside


def progress(table: Table, program: Program) -> str:
    cells = [f"{name} {r.speedup:.3f} ±{r.error:.3f}" for name, r in zip(table.variants, table.rows[program])]
    return f"{program.name}: {', '.join(cells[1:])}"


def ratios(table: Table, value: Callable[[Result], float]) -> dict[str, list[float]]:
    """Rows of each variant's value over -O2's: one for each program, and then the geometric means."""
    rows = {name_of(p): [value(r) / value(results[0]) for r in results[1:]] for p, results in table.rows.items()}
    groups = {"Geometric mean": list(rows.values())}
    aside = [rows[name_of(program)] for program in table.rows if program.set_aside]
    if 0 < len(aside) < len(rows):
        groups["Set aside (*)"] = aside
    return rows | {name: [geometric_mean(column) for column in zip(*group)] for name, group in groups.items()}


def grid(lines: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines = [lines[0], ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])], *lines[1:]]
    padded = [[line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])] for line in lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in padded)


def section(table: Table, title: str, value: Callable[[Result], float], digits: int, base: str = "") -> str:
    """With a format for the `base`, a column shows -O2's own value."""
    own = {name_of(program): base.format(value(results[0])) for program, results in table.rows.items()}
    lines = [[title, *["-O2"] * bool(base), *table.variants[1:]]]
    for name, row in ratios(table, value).items():
        lines.append([name, *[own.get(name, "")] * bool(base), *(f"{ratio:.{digits}f}" for ratio in row)])
    return grid(lines)


def markdown(table: Table) -> str:
    return "\n".join(
        [
            f"{table.compiler}, relative to plain -O2:\n",
            section(table, "Speed", lambda result: result.speedup, 3),
            section(table, "Size of .text", lambda result: result.text_size / 1000, 2, "{:,.0f} kB"),
            section(table, "Compile time", lambda result: result.compile_seconds, 2, "{:.1f} s"),
        ]
    )
