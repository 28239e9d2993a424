#!/usr/bin/env -S python3 -B
"""Times a small compile with its own profile, and with many other functions merged into that."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from driver.corpus import ROOT
from driver.cost import Command, costs

OWN_FUNCTIONS = 10
BLOCKS = 6


def function_text(name: str, path: str, number: int) -> str:
    """A chain of blocks that matches no real code."""
    lines = [f"body {name} keys=map file={path} line=1"]
    for block in range(BLOCKS):
        lines.append(f"block {block} {block} {number * BLOCKS + block:x} {block}")
        if block + 1 < BLOCKS:
            lines.append(f"edge {block + 1} plain")
    lines += ["end", f"function {name} head=1 sources=bursts grain=1"]
    lines += [f"at {block} {1 + number % 100}" for block in range(BLOCKS)]
    return "\n".join([*lines, "end\n"])


def program_text() -> str:
    steps = range(OWN_FUNCTIONS)
    functions = [f"[[gnu::noipa]] unsigned f{i}(unsigned x) {{ return x % {i + 3} ? x * 3 : x + 1; }}" for i in steps]
    calls = " ".join(f"x = f{i}(x);" for i in steps)
    main = f"int main(void) {{ unsigned x = 0; for (int i = 0; i < 10000000; i++) {{ {calls} }} }}"
    return "\n".join([*functions, main])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("-f", "--functions", type=int, default=200_000, help="how many to add (default: 200000)")
    add("-n", "--rounds", type=int, default=51, help="runs of each compile (default: 51)")
    add("--sprof", type=Path, default=ROOT / "build", help="the folder of sprof and sprof.so")
    options = parser.parse_args()
    sprof = options.sprof.resolve() / "sprof"
    gcc: Command = ["gcc", "-O2", f"-fplugin={sprof}.so"]
    with tempfile.TemporaryDirectory() as scratch:
        source, program, others, small, large = (
            Path(scratch, name) for name in ("own.c", "own", "others", "small", "large")
        )
        source.write_text(program_text())
        subprocess.run([*gcc, source, "-o", program], check=True)
        subprocess.run([sprof, "record", "-o", small, "--", program], check=True)
        functions = (function_text(f"other_{i}", f"src/unit_{i // 50}.c", i) for i in range(options.functions))
        others.write_text("".join(["sprof-profile 1\n", *functions, "end-of-profile\n"]))
        subprocess.run([sprof, "merge", small, others, "-o", large], check=True)
        compiles: list[Command] = [
            [*gcc, f"-fplugin-arg-sprof-profile={profile}", "-S", source, "-o", program] for profile in (small, large)
        ]
        for profile, cost in zip((small, large), costs(compiles, options.rounds)):
            print(f"{profile.stat().st_size:>12,} bytes of profile: {cost.cpu:.1f} ms CPU, {cost.wall:.1f} ms wall")


if __name__ == "__main__":
    main()
