"""Hashing files, and writing them so that no reader sees half of one."""

import glob
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from metaphrase.errors import UserError


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def value_hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def content_hash(path: Path) -> str:
    """The hash of a file, or of the names and contents of all that a folder holds."""
    if path.is_file():
        return file_hash(path)
    return value_hash({name: file_hash(path / name) for name in listing(path)})


def listing(folder: Path) -> list[str]:
    """The files at any depth, without those that Python and macOS leave everywhere."""
    names = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return sorted(name.as_posix() for name in names if {"__pycache__", ".DS_Store"}.isdisjoint(name.parts))


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=1) + "\n")


def write_text(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")


def require_empty(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UserError(f"{folder} is not empty. Name a new folder.")


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def remove_drafts(path: Path) -> None:
    """Delete what a killed `replacing` has left. No other process may be writing `path`."""
    for ending in ("draft", "old"):
        for left in path.resolve().parent.glob(f".{glob.escape(path.resolve().name)}.{'?' * 8}.{ending}"):
            remove(left)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A free name for a file or folder, which takes the place of `path` only if the block ends well."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.draft")
    try:
        yield draft
        _flush(draft)
        if path.is_dir():
            # Renamed first: a folder that is killed while being deleted would pass for a whole one.
            path.rename(draft.with_suffix(".old"))
        draft.replace(path)
        remove(draft.with_suffix(".old"))
    finally:
        remove(draft)


def _flush(path: Path) -> None:
    """To the disk, or a power cut could leave empty files under the final name. Windows flushes only a writer."""
    for file in filter(Path.is_file, [path, *path.rglob("*")]):
        with file.open("rb" if os.name == "posix" else "r+b") as opened:
            os.fsync(opened.fileno())
