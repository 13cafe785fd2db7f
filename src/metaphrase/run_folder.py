"""The folder of a finished run. Its files are the record; MLflow is filled from them."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from metaphrase.corpus.pairs import Pair
from metaphrase.errors import UserError
from metaphrase.evaluation.metrics import Outputs
from metaphrase.files import listing, read_json, remove_drafts, replacing, write_text

CONFIG = "config.yaml"
METRICS = "metrics.json"
RECORD = "run.json"
HISTORY = "history.tsv"
TRANSLATIONS = "translations.tsv"
EXAMPLES = "examples.tsv"
N_BEST = "n_best.txt"
FIGURES = "figures"


def write_table(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """No quoting is needed: normalised text holds no tab or line break."""
    write_text(path, "".join("\t".join(map(str, row)) + "\n" for row in [header, *rows]))


def read_table(path: Path) -> list[dict[str, str]]:
    header, *rows = (line.split("\t") for line in path.read_text(encoding="utf-8").removesuffix("\n").split("\n"))
    return [dict(zip(header, row, strict=True)) for row in rows]


def read_outputs(folder: Path) -> Outputs:
    rows = read_table(folder / TRANSLATIONS)
    return Outputs.group([Pair(row["source"], row["reference"]) for row in rows], [row["translation"] for row in rows])


def require_run(folder: Path) -> Path:
    if not (folder / RECORD).is_file():
        raise UserError(f"{folder} is no run folder: it has no {RECORD}. Runs are in runs/ and in outputs/evaluate.")
    return folder


def require_replaceable(folder: Path) -> None:
    """A run may take the place of an earlier run, and of nothing else."""
    if any(path.is_file() for path in (folder, *folder.parents)):
        raise UserError(f"run_dir is {folder}, and a file stands in its way.")
    try:
        own = {RECORD, *read_json(folder / RECORD)["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        own = set()
    if others := [name for name in listing(folder) if name not in own]:
        raise UserError(f"{folder} holds other files than a run's, such as {others[0]}. Choose a new run_dir.")
    if folder.resolve() == Path.cwd():
        raise UserError("run_dir cannot be the current folder. Name a folder inside it.")


def publish(finished: Path, folder: Path) -> None:
    is_whole = set(listing(finished)) <= set(listing(folder))
    if is_whole and (folder / RECORD).read_bytes() == (finished / RECORD).read_bytes():
        return
    require_replaceable(folder)
    remove_drafts(folder)
    with replacing(folder) as draft:
        shutil.copytree(finished, draft)
