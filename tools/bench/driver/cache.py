"""Folders that are made once, and named after all that went into them."""

import fcntl
import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path


def digest(*parts: object) -> str:
    """Of the parts' text; a Path stands for its file's contents."""
    state = hashlib.sha256()
    for part in parts:
        state.update(part.read_bytes() if isinstance(part, Path) else repr(part).encode())
    return state.hexdigest()[:12]


def once(folder: Path, fill: Callable[[Path], object]) -> Path:
    """Returns the folder, filled. Several benchmarks may share a cache, and may be interrupted."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            (folder / "done").touch()
    return folder
