"""Compiles a program once, and links the result in several layouts."""

import os
import random
import re
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .cache import digest, once
from .corpus import SCRIPT, Program, run


@dataclass(frozen=True)
class Toolchain:
    cc: str
    cxx: str
    version: str

    @staticmethod
    def gcc(path: str) -> "Toolchain":
        version = run(path, "--version").partition("\n")[0].partition(" ")[2]
        return Toolchain(path, "g++".join(path.rsplit("gcc", 1)), f"GCC {version}")

    @staticmethod
    def clang() -> "Toolchain":
        return Toolchain("clang-19", "clang++-19", run("clang-19", "--version").partition("\n")[0])

    def corpus(self, *arguments: str | Path) -> None:
        run("env", f"CC={self.cc}", f"CXX={self.cxx}", SCRIPT, *arguments)


def snapshot_sprof(folder: Path, cache: Path) -> Path:
    """A copy of the command, so that sprof may be rebuilt while a benchmark runs. Its path tells its version."""
    files = [folder / "sprof", folder / "sprof.so", folder / "sprof.specs", *sorted(folder.glob("sprof-gcc/*.so"))]

    def fill(copy: Path) -> None:
        (copy / "sprof-gcc").mkdir()
        for file in files:
            shutil.copy(file, copy / file.relative_to(folder))

    return once(cache / "sprof" / digest(*files), fill) / "sprof"


def children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def padding(folder: Path, sizes: Sequence[int]) -> list[Path]:
    """Objects of so many bytes in each section that holds code which runs."""

    def assemble(size: int, into: Path) -> None:
        sections = "".join(f'.section {name},"ax"\n.fill {size},1,0xcc\n' for name in (".text", ".text.hot", ".text.sorted.0000"))
        (into / "pad.s").write_text(sections + '.section .note.GNU-stack,""\n')
        run("as", "pad.s", "-o", "pad.o", cwd=into)

    return [once(folder / str(size), lambda into: assemble(size, into)) / "pad.o" for size in sizes]


@dataclass(frozen=True)
class Build:
    """A folder with the linked `program`, and the `objects` of machine code that went into it."""

    builder: "Builder"
    folder: Path
    links: str = "layout"  # how the folders of its layouts begin

    @property
    def exe(self) -> Path:
        return self.folder / "program"

    @property
    def compile_seconds(self) -> float:
        return float((self.folder / "seconds").read_text())

    @property
    def shortfall(self) -> str:
        """Why the build is less than its variant's name says, if it is."""
        return ""

    def text_size(self) -> int:
        code = self.builder.program.code_of(self.link(0))
        sections = re.findall(r"^\.text\S* +(\d+)", run("size", "-A", code), re.MULTILINE)
        return sum(map(int, sections))

    def link(self, layout: int) -> Path:
        return once(self.folder / f"{self.links}{layout}", lambda into: self.link_into(into / "program", layout)) / "program"

    def link_into(self, exe: Path, layout: int, *options: str) -> None:
        """Layout 0 has no padding. The objects keep their order, which picks the COMDAT copies."""
        inputs: list[str | Path] = list((self.folder / "objects").read_text().split())
        if layout:
            rng = random.Random(layout)
            sizes = [16 * rng.randrange(256)] + [16 * rng.randrange(16) for _ in inputs[1:]]
            inputs = [file for pair in zip(padding(self.builder.cache / "padding", sizes), inputs) for file in pair]
        flags = (self.folder / "flags").read_text().split()
        self.builder.toolchain.corpus("link", self.builder.program.name, exe, *flags, "-fno-lto", *options, *inputs)


@dataclass(frozen=True)
class Builder:
    program: Program
    toolchain: Toolchain
    sprof: Path
    cache: Path
    keep_recordings: bool
    flags: tuple[str, ...] = ("-O2",)  # of every build on the way to a variant

    def adding(self, *flags: str) -> "Builder":
        return replace(self, flags=self.flags + flags)

    def place(self, kind: str, *inputs: object) -> Path:
        suite = os.environ.get("CORPUS_SUITE", "bookworm") + os.environ.get("CORPUS_SOURCE", "")
        key = digest(suite, self.program.recipe(), self.toolchain.version, self.flags, *inputs)
        return self.cache / "builds" / self.program.name / f"{kind}-{key}"

    def build(self, kind: str, flags: Sequence[str], prepare: Callable[[Path], object] = lambda _: None) -> Build:
        """`prepare` runs first in the build's folder, which {} stands for in the flags."""

        def fill(folder: Path) -> None:
            print(f"{self.program.name}: building {folder}", file=sys.stderr)
            prepare(folder)
            self.compile(folder, [flag.replace("{}", str(folder)) for flag in flags])

        return Build(self, once(self.place(kind, list(flags)), fill))

    def compile(self, folder: Path, extra: Sequence[str]) -> Path:
        flags, name = [*self.flags, *extra], self.program.name
        self.toolchain.corpus("source", name)
        for leftover in folder.glob("*.o"):
            leftover.unlink()
        start = children_seconds()
        self.toolchain.corpus("compile", name, folder, *flags)
        objects = sorted(folder.glob("*.o"))
        # Link-time optimization is too slow to repeat for each layout, so its output is kept.
        lto = any(flag.startswith("-flto") for flag in flags)
        keep = f"-Wl,-plugin-opt=obj-path={folder}/program.0.ltrans.o" if "clang" in self.toolchain.cc else "-save-temps"
        self.toolchain.corpus("link", name, folder / "program", *flags, *[keep] * lto, *objects)
        (folder / "seconds").write_text(str(children_seconds() - start))
        if lto:
            objects = sorted(folder.glob("*.ltrans.o"), key=lambda path: (len(path.name), path.name))
            objects += folder.glob("*.debug.temp.o")
        (folder / "objects").write_text("\n".join(map(str, objects)))
        (folder / "flags").write_text(" ".join(flags))
        return folder / "program"
