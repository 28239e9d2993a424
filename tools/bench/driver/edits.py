"""Mechanical edits of a source folder, none of which changes what the program does."""

import re
from collections.abc import Callable
from itertools import count
from pathlib import Path

from .corpus import run

UNITS = (".c", ".cpp")
HEADERS = (".h", ".hpp")
TOKEN = re.compile(r"""^\s*#\s*include.*|/\*(?s:.*?)\*/|//.*|"(?:\\(?s:.)|[^"\\])*"|'(?:\\.|[^'\\\n])+'|\w+""", re.MULTILINE)
DEFINITION = re.compile(r"^[A-Za-z][^;=(){}\n]*[ *&](?:\w+::)?(\w{4,}) ?\([^;{}]*\)[ a-z]*\s*\{", re.MULTILINE)
BEFORE_IF = re.compile(r"(?<=[;{]\n)(?= +if \()")
STATEMENT_END = re.compile(r"(?<=[;{]\n)(?=  +\w)")


def files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in suffixes and "test" not in path.relative_to(folder).parts)


def rewrite(paths: list[Path], change: Callable[[str], str]) -> None:
    for path in paths:
        path.write_text(change(path.read_text("latin-1")), "latin-1")


def at_every(nth: int, places: re.Pattern[str], text: str) -> Callable[[str], str]:
    """Inserts the text, with a running number for {}."""
    numbers = count()
    return lambda source: places.sub(lambda _: "" if (number := next(numbers)) % nth else text.format(number), source)


def replace_names(folder: Path, names: dict[str, str]) -> None:
    paths = sorted(path for path in folder.rglob("*") if path.suffix in UNITS + HEADERS)
    rewrite(paths, lambda source: TOKEN.sub(lambda token: names.get(token[0], token[0]), source))


def insert_lines(folder: Path) -> None:
    """two blank lines before every fifth statement"""
    rewrite(files(folder, UNITS + HEADERS), at_every(5, STATEMENT_END, "\n\n"))


def reformat(folder: Path) -> None:
    """all files through clang-format, in the GNU style"""
    style = "{BasedOnStyle: GNU, SortIncludes: false, Standard: Latest}"
    run("clang-format", "-i", f"-style={style}", *files(folder, UNITS + HEADERS))


def add_branches(folder: Path) -> None:
    """a new test, never true, before every fourth if statement"""
    insert = at_every(4, BEFORE_IF, "  if (edit_level > {} + 1)\n    edit_level = 0;\n")
    rewrite(files(folder, UNITS), lambda source: "static volatile int edit_level;\n" + insert(source))


def rename_functions(folder: Path) -> None:
    """every third function renamed"""
    system = Path("/usr/include")
    headers = [*system.glob("*.h"), *filter(Path.is_file, system.glob("c++/*/**/*"))]
    taken = {word for path in headers for word in re.findall(r"\w+", path.read_text("latin-1"))}
    defined = {name for path in files(folder, UNITS) for name in DEFINITION.findall(path.read_text("latin-1"))}
    replace_names(folder, {name: f"new_{name}" for name in sorted(defined - taken - {"main"})[::3]})


def move_functions(folder: Path) -> None:
    """every second unit's functions moved to a file of another name"""
    for path in files(folder / "src", UNITS)[::2]:
        path.rename(path.with_name(f"moved_{path.name}"))


def all_edits(folder: Path) -> None:
    """all of the above"""
    for edit in add_branches, rename_functions, insert_lines, reformat, move_functions:
        edit(folder)


EDITS = {
    "lines": insert_lines,
    "format": reformat,
    "branches": add_branches,
    "renamed": rename_functions,
    "moved": move_functions,
    "all": all_edits,
}
