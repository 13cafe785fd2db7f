"""Stage 5: translate the validation and test sources, or rescore another model's lists of them."""

import time
from dataclasses import astuple
from pathlib import Path

import torch

from metaphrase.console import say
from metaphrase.corpus.prepare import read_part
from metaphrase.files import read_json, write_json
from metaphrase.model_folder import TrainedModel
from metaphrase.pipeline.job import Job
from metaphrase.pipeline.train import hardware_for
from metaphrase.search.n_best import Lists, Translation
from metaphrase.translator import Translator


def run(job: Job, output: Path) -> None:
    translator, rescore = load_translator(job), job.settings.rescore
    system = Job(job.root, job.list_maker).folder("decode") if job.list_maker else None
    torch.manual_seed(job.settings.seed)  # for sampling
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
    return Translator(TrainedModel.load(job.folder("train")), job.settings.decode, hardware_for(job.settings))


def write_lists(folder: Path, name: str, lists: Lists) -> None:
    write_json(folder / f"{name}.json", {source: list(map(astuple, listed)) for source, listed in lists.items()})


def read_lists(folder: Path, name: str) -> Lists:
    saved = read_json(folder / f"{name}.json")
    return {source: [Translation(*each) for each in listed] for source, listed in saved.items()}
