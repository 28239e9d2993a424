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


def record(builder: Builder, exe: Path, profile: Path, *options: str) -> None:
    builder.program.train(exe, builder.sprof, "record", *options, "-o", profile, "--")


def record_with_perf(builder: Builder, exe: Path, profile: Path, form: str) -> None:
    data = profile.with_name("perf.data")
    builder.program.train(exe, "perf", "record", "--no-buildid-cache", "-e", "cpu-clock:u", "-o", data, "--")
    run(builder.sprof, "convert", data, "--binary", exe, "--to", form, "-o", profile)


def bursts(builder: Builder, extra: Sequence[str] = (), rounds: int = 1) -> Build:
    def fill(profile: Path) -> None:
        record(builder, (block_map(builder) if rounds == 1 else bursts(builder, rounds=rounds - 1)).exe, profile)

    return with_plugin(builder, recording(builder, f"round{rounds}", fill), extra)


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


def timer(builder: Builder, extra: Sequence[str]) -> Build:
    def fill(profile: Path) -> None:
        record_with_perf(builder, block_map(builder).exe, profile, "sprof")

    return with_plugin(builder, recording(builder, "perf", fill), extra)


def autofdo(builder: Builder, extra: Sequence[str]) -> Build:
    def fill(profile: Path) -> None:
        major = int(run(builder.toolchain.cc, "-dumpversion").partition(".")[0])
        record_with_perf(builder, builder.build("plain", ["-g"]).exe, profile, "afdo3" if major >= 16 else "afdo2")

    return builder.build("autofdo", [f"-fauto-profile={recording(builder, 'autofdo', fill)}", *extra])
