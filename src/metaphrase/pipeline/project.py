"""A pipeline's folder: finding it, making a new one from the installed package, and clearing its cache."""

import re
import shutil
import subprocess
import tomllib
from pathlib import Path

from filelock import FileLock, Timeout

from metaphrase.errors import UserError
from metaphrase.files import replacing, require_empty, write_text

STAGES = ("download", "preprocess", "embed", "train", "decode", "evaluate")
CACHE = ".cache"
UNFINISHED = "unfinished"
SOURCE = "src/metaphrase"
PACKAGE = Path(__file__).resolve().parent.parent


def find_root() -> Path:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "stages" / "train.py").is_file():
            return folder
    raise UserError("Run this in the pipeline's folder, the one with dvc.yaml and stages/.")


def create(folder: Path) -> None:
    require_empty(folder)
    for origin, name in _template().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if origin.is_dir():
            shutil.copytree(origin, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copyfile(origin, folder / name)
    # The code is not in the new folder. `installed_code` in resolved.yaml stands for it.
    stages = (folder / "dvc.yaml").read_text(encoding="utf-8")
    write_text(folder / "dvc.yaml", re.sub(rf"(?m)^ +(- {SOURCE}|#).*\n", "", stages))
    if not shutil.which("git"):
        raise UserError(f"{folder} is ready, but DVC needs git. Install it, and run `git init` there.")
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)


def _template() -> dict[Path, str]:
    """Each file or folder to copy, and its name: from the wheel, or from a checkout as the wheel would hold them."""
    if (PACKAGE / "template").is_dir():
        return {each: each.name for each in (PACKAGE / "template").iterdir()}
    checkout = PACKAGE.parent.parent
    build = tomllib.loads((checkout / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["hatch"]["build"]
    return {checkout / name: name for name in build["targets"]["wheel"]["force-include"]}


def clear_cache(root: Path) -> int:
    """Delete what sweeps have built, and the checkpoints of unfinished trainings. Gives the bytes freed."""
    cache = root / CACHE
    for lock in cache.glob("*/*.lock"):
        try:
            FileLock(lock).acquire(blocking=False).lock.release()
        except Timeout:
            raise UserError("A job is running. Clear the cache when it has ended.") from None
    folders = [cache / name for name in (*STAGES, UNFINISHED) if (cache / name).exists()]
    size = sum(file.stat().st_size for folder in folders for file in folder.rglob("*") if file.is_file())
    for folder in folders:
        with replacing(folder) as empty:  # in one step, so that no half of an output is left
            empty.mkdir()
    return size
