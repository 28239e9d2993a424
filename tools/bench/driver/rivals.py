"""Builds that owe nothing to sprof. Each takes flags for its last compile."""

import random
import re
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from . import race
from .builder import Build, Builder, Toolchain
from .cache import once
from .corpus import run

LLVM = Path("/usr/lib/llvm-19/bin")


def plain(builder: Builder, extra: Sequence[str]) -> Build:
    return builder.build("plain", extra)


def pgo(builder: Builder, extra: Sequence[str]) -> Build:
    # GCC knows a static function's counters by its object's path, so both builds share a folder.
    def train(folder: Path) -> None:
        builder.program.train(builder.compile(folder, ["-fprofile-generate"]))

    return builder.build("pgo", ["-fprofile-use", *extra], train)


def pgo_o3(builder: Builder, extra: Sequence[str]) -> Build:
    return pgo(builder.adding("-O3"), extra)


def clang_pgo(builder: Builder, extra: Sequence[str]) -> Build:
    builder = replace(builder, toolchain=Toolchain.clang())

    def train(folder: Path) -> None:
        builder.program.train(builder.compile(folder, [f"-fprofile-generate={folder}"]))
        run(LLVM / "llvm-profdata", "merge", *folder.glob("*.profraw"), "-o", folder / "profdata")

    return builder.build("clang", ["-fprofile-use={}/profdata", *extra], train)


class Bolted(Build):
    """BOLT places functions itself, so its layouts differ in the padding after those that ran.

    Where BOLT fails, the build is what a user would be left with: its input.
    """

    @property
    def trained(self) -> Path:
        return once(self.folder / "bolt-checked", self.try_bolt)

    @property
    def shortfall(self) -> str:
        skipped = [*self.builder.program.bolt_options, *(self.trained / "skipped").read_text().split()]
        return self.failure or (f"BOLT works only with {' '.join(skipped)}" if skipped else "")

    @property
    def failure(self) -> str:
        return (self.trained / "failure").read_text()

    def link_into(self, exe: Path, layout: int, *options: str) -> None:
        if self.failure:
            super().link_into(exe, layout, *options)
        else:
            self.optimize(self.trained, exe, layout)

    def try_bolt(self, folder: Path) -> None:
        (folder / "skipped").touch()
        (folder / "failure").write_text(self.train(folder))

    def train(self, folder: Path) -> str:
        """Returns what went wrong, if anything."""
        program = self.builder.program
        if program.group == "shared":
            return "without BOLT, which the benchmark does not apply to libraries"
        super().link_into(folder / "input", 0, "-Wl,--emit-relocs")
        try:
            stage = "could not instrument it"
            self.instrument(folder)
            stage = "broke it by instrumenting"
            program.train(folder / "counting")
            stage = "could not optimize it"
            self.optimize(folder, folder / "output", 0)
            stage = "broke it"
            race.compare(program, [folder / "input", folder / "output"])
        except (subprocess.CalledProcessError, race.Mismatch):
            return f"without BOLT, which {stage}"
        return ""

    def instrument(self, folder: Path) -> None:
        """BOLT 19 crashes on a jump through a constant entry of a table. A user would skip such functions."""
        arguments = folder / "input", folder / "counting"
        options = ["--instrument", f"--instrumentation-file={folder}/fdata"]
        try:
            self.bolt(*arguments, *options)
        except subprocess.CalledProcessError as failure:
            names = re.findall(r"fixed PIC indirect branch detected in ([^\s/(]+)", failure.stdout)
            if not names:
                raise
            skip = "--skip-funcs=" + ",".join(f"{name}(/.*)?" for name in sorted(set(names)))
            self.bolt(*arguments, *options, skip)
            (folder / "skipped").write_text(skip)

    def optimize(self, trained: Path, exe: Path, layout: int) -> None:
        names = sorted({line.split()[1] for line in (trained / "fdata").read_text().splitlines() if line[0] == "1"})
        rng = random.Random(layout)
        pads = [f"{name}:{16 * rng.randrange(1, 64)}" for name in rng.sample(names, min(len(names), 16))]
        self.bolt(
            trained / "input",
            exe,
            f"--data={trained}/fdata",
            *"--reorder-blocks=ext-tsp --reorder-functions=cdsort --split-functions --split-all-cold".split(),
            *"--split-eh --icf --lite=0".split(),
            *(trained / "skipped").read_text().split(),
            *[f"--pad-funcs={','.join(pads)}"] * bool(layout),
        )

    def bolt(self, exe: Path, output: Path, *options: str) -> None:
        run(LLVM / "llvm-bolt", exe, "-o", output, *self.builder.program.bolt_options, *options)


def bolted(build: Build) -> Build:
    return Bolted(build.builder, build.folder, "bolted")


def pgo_bolt(builder: Builder, extra: Sequence[str]) -> Build:
    # BOLT asks for this option: it splits functions itself.
    return bolted(pgo(builder, ["-fno-reorder-blocks-and-partition", *extra]))


def gcc_all(builder: Builder, extra: Sequence[str]) -> Build:
    return pgo_bolt(builder.adding("-O3", "-flto"), extra)


def clang_all(builder: Builder, extra: Sequence[str]) -> Build:
    return bolted(clang_pgo(builder.adding("-O3", "-flto"), extra))
