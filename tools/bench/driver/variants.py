"""The ways to build a program, by name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from . import rivals, sampled
from .builder import Build, Builder

Method = Callable[[Builder, Sequence[str]], Build]

METHODS: dict[str, tuple[Method, str]] = {
    "o2": (rivals.plain, "plain -O2, the base of every figure"),
    "pgo": (rivals.pgo, "instrumented PGO"),
    "pgo-o3": (rivals.pgo_o3, "instrumented PGO at -O3"),
    "pgo-bolt": (rivals.pgo_bolt, "instrumented PGO, then BOLT 19"),
    "clang-pgo": (rivals.clang_pgo, "Clang 19's instrumented PGO"),
    "gcc-all": (rivals.gcc_all, "GCC at -O3 with instrumented PGO, LTO and BOLT 19"),
    "clang-all": (rivals.clang_all, "Clang 19 at -O3 with instrumented PGO, LTO and BOLT 19"),
    "autofdo": (sampled.autofdo, "GCC's own -fauto-profile, from the samples of 'sprof-perf'"),
    "map": (sampled.block_map, "the block map alone"),
    "guess": (sampled.guess, "sprof flags --guess, with no profile"),
    "sprof": (sampled.bursts, "sprof, with default settings"),
    "sprof-2": (partial(sampled.bursts, rounds=2), "sprof, recorded from the build 'sprof'"),
    "sprof-3": (partial(sampled.bursts, rounds=3), "sprof, recorded from the build 'sprof-2'"),
    "sprof-trim": (partial(sampled.trimmed, percent="0.1"), "sprof, after 'sprof merge --trim 0.1'"),
    "sprof-trim1": (partial(sampled.trimmed, percent="1"), "sprof, after 'sprof merge --trim 1'"),
    "sprof-exact": (sampled.exact, "sprof, from 'sprof record --exact'"),
    "sprof-dwarf": (sampled.shipped, "sprof, recorded from a plain -O2 -g build after dwz and strip"),
    "sprof-perf": (sampled.timer, "sprof, from perf's timer samples"),
}

SUFFIXES = {"lto": ["-flto"], "symbolic": ["-fno-semantic-interposition", "-Wl,-Bsymbolic-functions"]}

USUAL = ["pgo", "gcc-all", "clang-all", "sprof", "sprof+lto"]


@dataclass(frozen=True)
class Variant:
    label: str
    method: Method
    common: Sequence[str]
    extra: Sequence[str]

    def build(self, builder: Builder) -> Build:
        return self.method(builder.adding(*self.common), self.extra)


def parse(text: str) -> Variant:
    head, *extra = text.split() or [""]
    name, *suffixes = head.split("+")
    if name not in METHODS:
        raise ValueError(f"unknown variant '{name}'; choose from {', '.join(METHODS)}")
    if unknown := set(suffixes) - SUFFIXES.keys():
        raise ValueError(f"unknown suffix '+{unknown.pop()}'; choose from {', '.join(SUFFIXES)}")
    common = [flag for suffix, flags in SUFFIXES.items() if suffix in suffixes for flag in flags]
    return Variant(text.replace("-fplugin-arg-sprof-", ""), METHODS[name][0], common, extra)


def describe() -> str:
    lines = [f"  {name:13}{summary}" for name, (_, summary) in METHODS.items()]
    return "\n".join(
        ["variants:", *lines, ""]
        + [f"NAME+{suffix} adds {' '.join(flags)} to every build on the way." for suffix, flags in SUFFIXES.items()]
        + ["Flags after a name go to its last build only, so -v sprof -v 'sprof -fno-tracer' compares"]
        + ["two builds from one recording."]
    )
