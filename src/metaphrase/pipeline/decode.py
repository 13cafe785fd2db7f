"""Stage 5: translate the validation and test sources, or rescore another model's lists of them."""

import time
from dataclasses import astuple, replace
from pathlib import Path

from metaphrase.console import say
from metaphrase.corpus.prepare import read_part
from metaphrase.files import read_json, write_json
from metaphrase.hardware import Hardware
from metaphrase.model_folder import TrainedModel
from metaphrase.pipeline.compose import compose
from metaphrase.pipeline.job import Job
from metaphrase.search.n_best import Translation
from metaphrase.translator import Translator

Lists = dict[str, list[Translation]]


def run(job: Job, output: Path) -> None:
    translator, rescore = load_translator(job), job.settings.rescore
    system = _other_system(job) if rescore.lists_from else None
    for part in ("valid", "test"):
        sources = list(dict.fromkeys(pair.source for pair in read_part(job.folder("preprocess"), part)))
        started = time.perf_counter()
        if system:
            theirs = read_lists(system, part)
            write_lists(output, f"{part}-before", theirs)
            lists = translator.rescore(sources, [theirs[source] for source in sources], rescore.weight)
        else:
            lists = translator.n_best(sources)
        write_lists(output, part, dict(zip(sources, lists, strict=True)))
        say(f"decode: {len(sources):,} {part} sentences in {time.perf_counter() - started:.1f} s")


def load_translator(job: Job) -> Translator:
    settings = job.settings
    hardware = Hardware.choose(settings.device, settings.precision)
    return Translator(TrainedModel.load(job.folder("train")), settings.decode, hardware)


def write_lists(folder: Path, name: str, lists: Lists) -> None:
    write_json(folder / f"{name}.json", {source: list(map(astuple, listed)) for source, listed in lists.items()})


def read_lists(folder: Path, name: str) -> Lists:
    saved = read_json(folder / f"{name}.json")
    return {source: [Translation(*each) for each in listed] for source, listed in saved.items()}


def _other_system(job: Job) -> Path:
    """The decode stage of the model that makes the lists, as its file in conf/ defines it, on this run's data."""
    ours = job.settings
    theirs = compose(job.root, [f"model={ours.rescore.lists_from}"], with_params=False)
    search = replace(theirs.decode, n_best=ours.rescore.n_best, score=ours.decode.score)
    theirs = replace(theirs, data=ours.data, decode=search, device=ours.device, precision=ours.precision)
    return Job(job.root, theirs).folder("decode")
