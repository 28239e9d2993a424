#!/usr/bin/python3 -B
"""Trains the learned prior on the corpus (docs/guessing.md), and writes lib/flow/prior/model.def."""
# mypy: disable-error-code="import"

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bench"))
from driver import rivals
from driver.cache import once
from driver.corpus import ROOT, SCRIPT, Program, all_programs, run
from driver.options import add_building, builder_for

Array = Any

# Each has a recipe in tools/bench/programs/, which names its Debian package.
PROGRAMS = """astyle brotli bzip2 cjson cmark divsufsort duktape gawk gnugo jq jsoncpp lame libjpeg libtommath libxml2
libyaml lua lz4 lzip m4 mawk md4c metis minisat mujs ninja original-awk pcre2 picosat pugixml qhull re2 sqlite tcc
tinyxml2 ucpp vim vorbis xz yaml-cpp zopfli""".split()

STEPS_PER_UNIT = 4096  # as in prior.c
GCC_STEPS = 200  # the first feature is GCC's own probability, in these
FOLDS = 5


@dataclass(frozen=True)
class Examples:
    """A row for each way of each branch that ran."""

    program: Array
    taken: Array
    runs: Array
    ends_loop: Array
    features: Array

    def where(self, rows: Array) -> "Examples":
        return Examples(*(column[rows] for column in vars(self).values()))

    def weights(self) -> Array:
        """Branches count more the more they ran, and a large program not much more than a small one."""
        weights = numpy.log10(1 + self.runs)
        weights /= numpy.sqrt(numpy.bincount(self.program, weights)[self.program])
        return weights / weights.mean()


def examples_of(program: Program, options: argparse.Namespace) -> Array:
    builder = builder_for(program, "gcc", options)
    counted = rivals.pgo(builder, []).folder

    def fill(folder: Path) -> None:
        flags = run(builder.sprof, "flags").split() + ["-fplugin-arg-sprof-list-examples", "-fno-partial-inlining"]
        flags += ["-O2", "-w", "-fprofile-use", "-dumpdir", f"{counted}/"]
        (folder / "examples").write_text(run(SCRIPT, "compile", program.name, folder, *flags))

    features = (ROOT / "plugin/guess/features.cc").read_text()
    rows = numpy.loadtxt(once(builder.place("examples", features), fill) / "examples")
    # Parallel compiles print in any order, and a header's branch may come from many.
    return numpy.unique(rows, axis=0)


def gather(options: argparse.Namespace) -> Examples:
    programs = {program.name: program for program in all_programs() if program.group != "aside"}
    parts = [examples_of(programs[name], options) for name in PROGRAMS]
    rows = numpy.concatenate(parts)
    numbers = numpy.repeat(numpy.arange(len(parts)), [len(part) for part in parts])
    all_rows = Examples(numbers, rows[:, 0], rows[:, 0] + rows[:, 1], rows[:, 2] > 0, rows[:, 3:])
    return all_rows.where(all_rows.runs > 0)


def settings(trees: int, leaves: int) -> dict[str, Any]:
    return dict(
        max_iter=trees,
        max_leaf_nodes=leaves,
        learning_rate=0.18,
        min_samples_leaf=200,
        l2_regularization=30,
        early_stopping=False,
        random_state=0,
    )


def train(examples: Examples) -> dict[str, Any]:
    """A share of executions is learned as two weighted rows, one for each outcome."""
    share, weights = examples.taken / examples.runs, examples.weights()
    both = numpy.concatenate([share * weights, (1 - share) * weights])
    taken = HistGradientBoostingClassifier(**settings(100, 24))
    rows = numpy.flatnonzero(both > 1e-3)
    taken.fit(examples.features[rows % len(share)], rows < len(share), both[rows])

    exits = examples.where(examples.ends_loop)
    rounds = HistGradientBoostingRegressor(**settings(50, 12))
    rounds.fit(exits.features, log_rounds(exits), exits.weights())

    often = examples.where(examples.runs >= 10)
    cold = HistGradientBoostingClassifier(**settings(50, 16))
    cold.fit(often.features, is_cold(often), often.weights())
    return {"log_odds_taken": taken, "log_rounds": rounds, "log_odds_cold": cold}


def log_rounds(exits: Examples) -> Array:
    return numpy.minimum(numpy.log((exits.runs + 0.5) / (exits.taken + 0.5)), numpy.log(500))


def is_cold(examples: Examples) -> Array:
    return examples.taken <= examples.runs / 1000


def judge(examples: Examples, probability: Array, rounds: Array) -> list[float]:
    """Shares of executions that go the less likely way: by branch, and over all. Then the error in rounds."""
    wrong = numpy.where(probability > 0.5, 1 - examples.taken / examples.runs, examples.taken / examples.runs)
    wrong[probability == 0.5] = 0.5
    exits = examples.where(examples.ends_loop)
    error = numpy.abs(rounds[examples.ends_loop] - log_rounds(exits))
    return [numpy.average(wrong), numpy.average(wrong, weights=examples.runs), numpy.average(error)]


def cross_validate(examples: Examples) -> None:
    """Prints means over the programs, each judged by a model that was trained without it."""
    figures: dict[str, list[list[float]]] = {"GCC": [], "learned": []}
    called_cold = []
    for fold in range(FOLDS):
        models = train(examples.where(examples.program % FOLDS != fold))
        for program in range(fold, len(PROGRAMS), FOLDS):
            unseen = examples.where(examples.program == program)
            gcc = unseen.features[:, 0] / GCC_STEPS
            figures["GCC"].append(judge(unseen, gcc, -numpy.log(numpy.maximum(gcc, 1 / 500))))
            taken = models["log_odds_taken"].predict_proba(unseen.features)[:, 1]
            figures["learned"].append(judge(unseen, taken, models["log_rounds"].predict(unseen.features)))
            often = unseen.where(unseen.runs >= 10)
            called_cold += list(is_cold(often)[models["log_odds_cold"].predict_proba(often.features)[:, 1] > 0.93])
    print(f"{len(examples.runs) // 2} branches of {len(PROGRAMS)} programs")
    for name, rows in figures.items():
        by_branch, by_run, rounds = numpy.mean(rows, axis=0)
        print(f"{name}: wrong {by_branch:.1%} by branch, {by_run:.1%} by execution; rounds off by {numpy.exp(rounds):.2f}")
    print(f"{numpy.mean(called_cold):.1%} of the {len(called_cold)} ways that it calls cold are")


def nodes_of(nodes: Array, index: int, offset: float) -> list[str]:
    node = nodes[index]
    if node["is_leaf"]:
        return [f"L({round((node['value'] + offset) * STEPS_PER_UNIT)})"]
    below, above = (nodes_of(nodes, node[child], offset) for child in ("left", "right"))
    return [f"B({node['feature_idx']},{int(node['num_threshold'])},{1 + len(below)})", *below, *above]


def lines_of(name: str, model: Any) -> Iterator[str]:
    yield f"MODEL({name}, {model.n_features_in_},"
    for number, (tree,) in enumerate(model._predictors):
        nodes = nodes_of(tree.nodes, 0, 0 if number else float(model._baseline_prediction))
        yield f"T({len(nodes)}){''.join(nodes)}"
    yield ")"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_building(parser)
    parser.add_argument("--judge", action="store_true", help="cross-validate, beside GCC's heuristics; write nothing")
    options = parser.parse_args()
    examples = gather(options)
    if options.judge:
        return cross_validate(examples)
    lines = [line for name, model in train(examples).items() for line in lines_of(name, model)]
    (ROOT / "lib/flow/prior/model.def").write_text("\n".join(["// Written by tools/train/train.py.", *lines, ""]))


if __name__ == "__main__":
    main()
