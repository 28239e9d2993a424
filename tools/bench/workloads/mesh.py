"""Prints a cubic mesh with seeded vertex numbers, as a graph for METIS: mesh.py SEED SIDE."""

import random
import sys

rng, side = random.Random(int(sys.argv[1])), int(sys.argv[2])
numbers = rng.sample(range(side**3), side**3)
print(side**3, 3 * side**2 * (side - 1))
for vertex in sorted(range(side**3), key=numbers.__getitem__):
    steps = (axis * way for axis in (1, side, side**2) for way in (-1, 1) if 0 <= vertex // axis % side + way < side)
    print(*(numbers[vertex + step] + 1 for step in steps))
