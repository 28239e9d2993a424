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
    "autofdo": (sampled.autofdo, "GCC's own -fauto-profile, from the samples of 'sprof-perf'"),
    "map": (sampled.block_map, "the block map alone"),
    "sprof": (sampled.bursts, "sprof, with default settings"),
    "sprof-2": (partial(sampled.bursts, rounds=2), "sprof, recorded from the build 'sprof'"),
    "sprof-3": (partial(sampled.bursts, rounds=3), "sprof, recorded from the build 'sprof-2'"),
    "sprof-trim": (partial(sampled.trimmed, percent="0.1"), "sprof, after 'sprof merge --trim 0.1'"),
    "sprof-trim1": (partial(sampled.trimmed, percent="1"), "sprof, after 'sprof merge --trim 1'"),
    "sprof-exact": (sampled.exact, "sprof, from 'sprof record --exact'"),
    "sprof-dwarf": (sampled.shipped, "sprof, recorded from a plain -O2 -g build after dwz and strip"),
    "sprof-perf": (sampled.timer, "sprof, from perf's timer samples"),
}

USUAL = ["pgo", "pgo-o3", "pgo-bolt", "clang-pgo", "sprof"]


@dataclass(frozen=True)
class Variant:
    label: str
    method: Method
    lto: bool
    extra: Sequence[str]

    def build(self, builder: Builder) -> Build:
        return self.method(builder.adding("-flto") if self.lto else builder, self.extra)


def parse(text: str) -> Variant:
    head, *extra = text.split() or [""]
    name = head.removesuffix("+lto")
    if name not in METHODS:
        raise ValueError(f"unknown variant '{name}'; choose from {', '.join(METHODS)}")
    return Variant(text.replace("-fplugin-arg-sprof-", ""), METHODS[name][0], name != head, extra)


def describe() -> str:
    lines = [f"  {name:13}{summary}" for name, (_, summary) in METHODS.items()]
    return "\n".join(
        ["variants:", *lines, ""]
        + ["NAME+lto adds -flto to every build on the way. Flags after a name go to its last build"]
        + ["only, so -v sprof -v 'sprof -fno-tracer' compares two builds from one recording."]
    )
