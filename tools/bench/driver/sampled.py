"""Builds from a profile that sprof recorded or converted. Each takes flags for its last compile."""

import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from .builder import Build, Builder
from .cache import once
from .corpus import run


def recording(builder: Builder, kind: str, record: Callable[[Path], object]) -> Path:
    """Returns the profile that `record` writes. Kinds of recording are cached by sprof's version."""
    folder = builder.place(f"{kind}-recording")
    earlier = sorted(folder.glob("*/done"), key=lambda path: path.stat().st_mtime)
    if builder.keep_recordings and earlier:
        return earlier[-1].with_name("profile")

    def fill(into: Path) -> None:
        record(into / "profile")
        print(f"{builder.program.name}: recorded {into}/profile", file=sys.stderr)

    return once(folder / builder.sprof.parent.name, fill) / "profile"


def with_plugin(builder: Builder, profile: Path | None, extra: Sequence[str] = ()) -> Build:
    flags = run(builder.sprof, "flags", *[profile] if profile else []).split()
    return builder.build("sprof" if profile else "map", [*flags, *extra])


def block_map(builder: Builder, extra: Sequence[str] = ()) -> Build:
    return with_plugin(builder, None, extra)


def guess(builder: Builder, extra: Sequence[str]) -> Build:
    return builder.build("guess", [*run(builder.sprof, "flags", "--guess").split(), *extra])


def record(builder: Builder, exe: Path, profile: Path, *options: str) -> None:
    builder.program.train(exe, builder.sprof, "record", *options, "-o", profile, "--")


def bursts_profile(builder: Builder, rounds: int = 1) -> Path:
    def fill(profile: Path) -> None:
        record(builder, (block_map(builder) if rounds == 1 else bursts(builder, rounds=rounds - 1)).exe, profile)

    return recording(builder, f"round{rounds}", fill)


def bursts(builder: Builder, extra: Sequence[str] = (), rounds: int = 1) -> Build:
    return with_plugin(builder, bursts_profile(builder, rounds), extra)


def trimmed(builder: Builder, extra: Sequence[str], percent: str) -> Build:
    def fill(profile: Path) -> None:
        run(builder.sprof, "merge", "--trim", percent, bursts_profile(builder), "-o", profile)

    return with_plugin(builder, recording(builder, f"trimmed{percent}", fill), extra)


def exact(builder: Builder, extra: Sequence[str]) -> Build:
    def fill(profile: Path) -> None:
        record(builder, block_map(builder).exe, profile, "--exact")

    return with_plugin(builder, recording(builder, "exact", fill), extra)


def shipped(builder: Builder, extra: Sequence[str]) -> Build:
    def fill(profile: Path) -> None:
        exe, debug = profile.with_name("program"), profile.with_name("program.debug")
        shutil.copy(builder.build("plain", ["-g"]).exe, exe)
        run("dwz", exe)
        run("objcopy", "--only-keep-debug", "--compress-debug-sections", exe, debug)
        run("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", exe)
        record(builder, exe, profile)

    return with_plugin(builder, recording(builder, "dwarf", fill), extra)


def ticks(builder: Builder) -> Path:
    """One perf recording, converted twice: by the block map, and for GCC by DWARF."""

    def fill(profile: Path) -> None:
        exe, data, unmapped = block_map(builder, ["-g"]).exe, profile.with_name("perf.data"), profile.with_name("program")
        builder.program.train(exe, "perf", "record", "--no-buildid-cache", "-e", "cpu-clock:u", "-o", data, "--")
        run(builder.sprof, "convert", data, "-o", profile)
        run("objcopy", "--remove-section=.debug.sprof", exe, unmapped)
        form = "afdo3" if int(run(builder.toolchain.cc, "-dumpversion").partition(".")[0]) >= 16 else "afdo2"
        run(builder.sprof, "convert", data, "--binary", unmapped, "--to", form, "-o", profile.with_suffix(".afdo"))

    return recording(builder, "ticks", fill)


def timer(builder: Builder, extra: Sequence[str]) -> Build:
    return with_plugin(builder, ticks(builder), extra)


def autofdo(builder: Builder, extra: Sequence[str]) -> Build:
    return builder.build("autofdo", [f"-fauto-profile={ticks(builder).with_suffix('.afdo')}", *extra])
