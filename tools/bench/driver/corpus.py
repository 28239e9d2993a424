"""The corpus script, as seen from Python."""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
SCRIPT = ROOT / "tools/bench/corpus"
GROUPS = {"tuning": "tuning", "aside": "set aside", "shared": "libraries"}


def run(*command: str | Path, cwd: str | Path | None = None) -> str:
    """Returns the command's output. Its messages are shown only if it fails."""
    done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
    if done.returncode:
        sys.stderr.write(done.stderr[-4000:])
        raise subprocess.CalledProcessError(done.returncode, " ".join(map(str, command))[:600], done.stdout)
    return done.stdout


@dataclass(frozen=True)
class Program:
    name: str
    language: str
    group: str
    bolt_options: tuple[str, ...]

    def recipe(self) -> str:
        names = dict.fromkeys([self.name.removesuffix("-so"), self.name])
        return "".join((SCRIPT.parent / f"programs/{name}.sh").read_text() for name in names)

    def code_of(self, exe: Path) -> Path:
        """The file that the variant's flags went into."""
        return exe.with_name(f"{exe.name}.so") if self.group == "shared" else exe

    def reference_command(self, exe: Path) -> list[str]:
        return run(SCRIPT, "ref", self.name, exe).split()

    def train(self, exe: Path, *wrapper: str | Path) -> None:
        with tempfile.TemporaryDirectory(dir=exe.parent) as scratch:
            run(*wrapper, *run(SCRIPT, "train", self.name, exe).split(), cwd=scratch)


def all_programs() -> list[Program]:
    def describe(name: str) -> Program:
        language, group, *bolt_options = run(SCRIPT, "facts", name).split()
        return Program(name, language, group, tuple(bolt_options))

    return [describe(name) for name in run(SCRIPT, "list").split()]
