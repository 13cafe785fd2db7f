"""Stage 1: gather the corpus and vector files, and record their hashes."""

import shutil
from pathlib import Path

from metaphrase.console import say
from metaphrase.corpus.fetch import fetch
from metaphrase.files import file_hash, write_json
from metaphrase.pipeline.inputs import inputs_of
from metaphrase.pipeline.job import Job

RECORD = "files.json"
KINDS = ("corpus", "vectors", "pretrained", "extras")


def run(job: Job, output: Path) -> None:
    records: dict[str, dict[str, object]] = {kind: {} for kind in KINDS}
    for each in inputs_of(job.settings, job.root):
        folder = output / each.slot
        folder.mkdir(parents=True)
        origin = "local file"
        if each.resource:
            origin = fetch(each.resource, folder / each.resource.file_name, job.cache / "downloads")
        for file in each.files:
            shutil.copyfile(file, folder / file.name)
        for file in sorted(folder.iterdir()):
            record = {"origin": origin, "bytes": file.stat().st_size, "sha256": file_hash(file)}
            records[folder.parent.name][f"{folder.name}/{file.name}"] = record
            say(f"download: {file.name}, {record['bytes']:,} bytes ({origin})")
    for kind, files in records.items():
        (output / kind).mkdir(exist_ok=True)
        write_json(output / kind / RECORD, files)


def gathered(job: Job, slot: str) -> Path:
    """The copy of an input; of two line-aligned files, one, which leads a reader to both."""
    return min((job.folder("download") / slot).iterdir())
