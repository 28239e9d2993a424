#!/usr/bin/env -S python3 -B
"""Times sprof merge against llvm-profdata merge, on LLVM sample profiles and sets made of them."""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

from driver.corpus import ROOT
from driver.cost import Command, costs, peak_megabytes


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("profiles", type=Path, nargs="+", help="in one of LLVM's binary forms")
    add("-n", "--rounds", type=int, default=9, help="runs of each command (default: 9)")
    add("--sprof", type=Path, default=ROOT / "build", help="the folder of sprof")
    add("--profdata", default="llvm-profdata-19", help="default: llvm-profdata-19")
    return parser.parse_args()


def make_cases(profiles: list[Path], profdata: str, folder: Path) -> dict[str, list[Path]]:
    largest = max(profiles, key=lambda path: path.stat().st_size)
    text, copies, tenfold = folder / "text", folder / "copies", folder / "tenfold"
    subprocess.run([profdata, "merge", "--sample", "--text", largest, "-o", text], check=True)
    original = text.read_text()
    copies.write_text("".join(re.sub(r"(?<!\S)(?=[A-Za-z_])", f"c{i}_", original) for i in range(10)))
    subprocess.run([profdata, "merge", "--sample", "--extbinary", copies, "-o", tenfold], check=True)
    return {
        **{f"{path.name}, twice": [path] * 2 for path in profiles},
        "all of those, once": profiles,
        f"{largest.name}, 20 times": [largest] * 20,
        f"{largest.name} as text, twice": [text] * 2,
        f"10 renamed copies of {largest.name} in one file, twice": [tenfold] * 2,
    }


def main() -> None:
    options = parse_options()
    print("| Inputs | Writer | CPU, ms | Wall, ms | Peak, MB | Times as fast |\n|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, inputs in make_cases(options.profiles, options.profdata, folder).items():
            writers: dict[str, Command] = {
                "llvm-profdata": [options.profdata, "merge", "--sample", "--extbinary"],
                "sprof": [options.sprof / "sprof", "merge"],
                "sprof --to llvm-binary": [options.sprof / "sprof", "merge", "--to", "llvm-binary"],
            }
            commands: list[Command] = [[*start, *inputs, "-o", folder / "sum"] for start in writers.values()]
            results = costs(commands, options.rounds)
            for writer, command, cost in zip(writers, commands, results):
                print(
                    f"| {name} | {writer} | {cost.cpu:.1f} | {cost.wall:.1f} | {peak_megabytes(command):.1f} "
                    f"| {results[0].cpu / cost.cpu:.1f} |",
                    flush=True,
                )
                name = ""


if __name__ == "__main__":
    main()
