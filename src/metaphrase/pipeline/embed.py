"""Stage 3: a starting vector for each token that has one."""

import time
from dataclasses import asdict
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from metaphrase.console import say
from metaphrase.corpus.prepare import read_part
from metaphrase.errors import UserError
from metaphrase.files import write_json
from metaphrase.pipeline.download import gathered
from metaphrase.pipeline.inputs import ENCODER
from metaphrase.pipeline.job import Job
from metaphrase.text.settings import PUBLIC_VECTORS
from metaphrase.text.tokenizers import Tokenizers
from metaphrase.text.vectors import coverage, vectors_from_corpus, vectors_from_encoder, vectors_from_file

VECTORS = "vectors.safetensors"
RECORD = "vectors.json"
# Published vectors of the right language cover nearly all running text; a user's own need only touch it.
LEAST_PUBLIC_COVERAGE = 0.5


def run(job: Job, output: Path) -> None:
    settings, started = job.settings, time.perf_counter()
    train, tokenizers = read_part(job.folder("preprocess"), "train"), Tokenizers.load(job.folder("preprocess"))
    tables: dict[str, np.ndarray] = {}
    coverages = {}
    for side, kind in settings.vectors.sides.items():
        if kind == "none":
            continue
        sentences, tokenizer = [getattr(pair, side) for pair in train], getattr(tokenizers, side)
        size = settings.model.embedding_sizes[side]
        # One table for both languages needs them in one space, so they are learnt together.
        is_joint = settings.model.tie_embeddings and {*settings.vectors.sides.values()} in ({"corpus"}, {"bert"})
        learnt_from = [each for pair in train for each in pair[:2]] if is_joint else sentences
        if is_joint and tables:
            tables[side] = tables["source"].copy()
        elif kind == "corpus":
            tables[side] = vectors_from_corpus(learnt_from, tokenizer, size, settings.vectors)
        elif kind == "bert":
            tables[side] = vectors_from_encoder(job.folder("download") / ENCODER, learnt_from, tokenizer, size)
        else:
            tables[side] = vectors_from_file(gathered(job, f"vectors/{side}"), tokenizer, size)
        covered = coverage(tables[side], sentences, tokenizer)
        found = f"{covered.vocabulary:.1%} of the {side} vocabulary and {covered.running_text:.1%} of its text"
        if covered.running_text <= LEAST_PUBLIC_COVERAGE * (kind in PUBLIC_VECTORS):
            raise UserError(f"vectors.{side}={kind} covers only {found}. Is it for '{getattr(settings.data, side)}'?")
        say(f"embed: {kind} covers {found}")
        coverages[side] = asdict(covered)
    save_file(tables, output / VECTORS)
    write_json(output / RECORD, {"coverage": coverages, "seconds": time.perf_counter() - started})
