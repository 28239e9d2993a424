"""Prints a seeded 3-SAT problem of the hardest density: clauses.py SEED VARIABLES."""

import random
import sys

rng, variables = random.Random(int(sys.argv[1])), int(sys.argv[2])
clauses = round(4.26 * variables)
print("p cnf", variables, clauses)
for _ in range(clauses):
    print(*(v * rng.choice((1, -1)) for v in rng.sample(range(1, variables + 1), 3)), 0)
