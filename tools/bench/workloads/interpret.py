"""Everyday Python: objects, generators, text, JSON, and the standard library's pure-Python modules."""

import ast
import collections
import difflib
import heapq
import json
import random
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

rng = random.Random(1)
words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 9))) for _ in range(2000)]


@dataclass(frozen=True)
class Cell:
    x: int
    y: int

    def neighbours(self, size: int) -> Iterator["Cell"]:
        for x, y in (self.x - 1, self.y), (self.x + 1, self.y), (self.x, self.y - 1), (self.x, self.y + 1):
            if 0 <= x < size and 0 <= y < size:
                yield Cell(x, y)


def shortest_paths(size: int) -> float:
    distances: dict[Cell, float] = {}
    queue = [(0.0, Cell(0, 0))]
    while queue:
        distance, cell = heapq.heappop(queue)
        if cell not in distances:
            distances[cell] = distance
            for other in cell.neighbours(size):
                heapq.heappush(queue, (distance + rng.random(), other))
    return max(distances.values())


def text() -> object:
    lines = textwrap.wrap(" ".join(rng.choices(words, k=60000)))
    edited = [re.sub(r"\b(e\w)(\w+)", r"\2\1", line) for line in lines]
    counts = collections.Counter(word.title() for line in edited for word in line.split())
    return counts.most_common(3), len(list(difflib.ndiff(lines[:60], edited[:60])))


def documents() -> int:
    records = [{"id": n, "name": f"{rng.choice(words)}-{n:05}", "tags": rng.sample(words, 3)} for n in range(8000)]
    records = sorted(json.loads(json.dumps(records, indent=1)), key=lambda record: str(record["name"]))
    return len(ast.unparse(ast.parse(repr(records[:3000]))))


print(shortest_paths(200), text(), documents(), float(sum(Fraction(1, n % 97 + 1) for n in range(60000))))
