"""Builds that owe nothing to sprof. Each takes flags for its last compile."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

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
    """BOLT places functions itself, so its layouts differ in the padding after those that ran."""

    def link_into(self, exe: Path, layout: int, *options: str) -> None:
        trained = once(self.folder / "bolt", self.train)
        names = sorted({line.split()[1] for line in (trained / "fdata").read_text().splitlines() if line[0] == "1"})
        rng = random.Random(layout)
        pads = [f"{name}:{16 * rng.randrange(1, 64)}" for name in rng.sample(names, min(len(names), 16))]
        self.bolt(
            trained / "input",
            exe,
            f"--data={trained}/fdata",
            *"--reorder-blocks=ext-tsp --reorder-functions=cdsort --split-functions --split-all-cold".split(),
            *"--split-eh --icf --lite=0".split(),
            *[f"--pad-funcs={','.join(pads)}"] * bool(layout),
        )

    def train(self, folder: Path) -> None:
        super().link_into(folder / "input", 0, "-Wl,--emit-relocs")
        self.bolt(folder / "input", folder / "counting", "--instrument", f"--instrumentation-file={folder}/fdata")
        self.builder.program.train(folder / "counting")

    def bolt(self, exe: Path, output: Path, *options: str) -> None:
        run(LLVM / "llvm-bolt", exe, "-o", output, *self.builder.program.bolt_options, *options)


def pgo_bolt(builder: Builder, extra: Sequence[str]) -> Build:
    # BOLT asks for this option: it splits functions itself.
    build = pgo(builder, ["-fno-reorder-blocks-and-partition", *extra])
    return Bolted(build.builder, build.folder, "bolted")
