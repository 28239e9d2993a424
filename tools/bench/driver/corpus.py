"""The corpus script, as seen from Python."""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
SCRIPT = ROOT / "tools/bench/corpus"


def run(*command: str | Path, cwd: str | Path | None = None) -> str:
    """Returns the command's output. Its messages are shown only if it fails."""
    done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
    if done.returncode:
        sys.stderr.write(done.stderr[-4000:])
        raise subprocess.CalledProcessError(done.returncode, " ".join(map(str, command))[:600])
    return done.stdout


@dataclass(frozen=True)
class Program:
    name: str
    language: str
    set_aside: bool
    bolt_options: tuple[str, ...]

    def recipe(self) -> str:
        return (SCRIPT.parent / f"programs/{self.name}.sh").read_text()

    def reference_command(self, exe: Path) -> list[str]:
        return run(SCRIPT, "ref", self.name, exe).split()

    def train(self, exe: Path, *wrapper: str | Path) -> None:
        with tempfile.TemporaryDirectory(dir=exe.parent) as scratch:
            run(*wrapper, *run(SCRIPT, "train", self.name, exe).split(), cwd=scratch)


def all_programs() -> list[Program]:
    def describe(name: str) -> Program:
        language, set_aside, *bolt_options = run(SCRIPT, "facts", name).split()
        return Program(name, language, set_aside == "yes", tuple(bolt_options))

    return [describe(name) for name in run(SCRIPT, "list").split()]
