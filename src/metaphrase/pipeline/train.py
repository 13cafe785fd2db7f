"""Stage 4: train a model, or each member of an ensemble."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.numpy import load_file

from metaphrase.console import say
from metaphrase.corpus.pairs import Pair
from metaphrase.corpus.prepare import read_part
from metaphrase.corpus.sizing import Sizing
from metaphrase.files import read_json, write_json
from metaphrase.hardware import Hardware, keep_freed_memory
from metaphrase.model_folder import Lengths, TrainedModel
from metaphrase.models.build import build_model
from metaphrase.pipeline.augment import extra_pairs
from metaphrase.pipeline.embed import VECTORS
from metaphrase.pipeline.job import Job
from metaphrase.pipeline.settings import Settings
from metaphrase.search.settings import SearchSettings
from metaphrase.text.tokenizers import Tokenizers
from metaphrase.training.batches import Examples
from metaphrase.training.fit import fit
from metaphrase.training.loop import History, TrainingRecord
from metaphrase.training.transfer import start_from_parent
from metaphrase.training.variation import Variation
from metaphrase.translator import Translator

RECORD = "training.json"


@dataclass(frozen=True)
class Material:
    """What one training starts from."""

    train: Sequence[Pair]
    valid: Sequence[Pair]
    tokenizers: Tokenizers
    vectors: Mapping[str, np.ndarray] = field(default_factory=dict)
    parent: TrainedModel | None = None


def run(job: Job, output: Path) -> None:
    keep_freed_memory()
    trained, record = _train_members(job) if job.settings.train.members > 1 else _train_one(job)
    trained.save(output / "model")
    write_json(output / RECORD, asdict(record))


def read_record(folder: Path) -> TrainingRecord:
    return TrainingRecord(**read_json(folder / RECORD))


def _train_one(job: Job) -> tuple[TrainedModel, TrainingRecord]:
    settings, prepared, scratch = job.settings, job.folder("preprocess"), job.scratch("train")
    train, valid = (read_part(prepared, part) for part in ("train", "valid"))
    parent = TrainedModel.load(job.folder("download") / "extras/parent") if settings.train.start_from else None

    def back_translate(sentences: list[str]) -> list[str]:
        backward = [[Pair(pair.target, pair.source) for pair in part] for part in (train, valid)]
        material = Material(backward[0], backward[1], Tokenizers.learn(backward[0], settings.text))
        trained, _ = _train(settings, material, scratch / "backward.pt")
        return Translator(trained, SearchSettings(), _hardware(settings)).translate(sentences)

    started = time.perf_counter()
    extra = extra_pairs(job, train, back_translate) if settings.augment.files else []
    augmenting = time.perf_counter() - started
    material = Material(
        train + extra, valid, Tokenizers.load(prepared), load_file(job.folder("embed") / VECTORS), parent
    )
    trained, record = _train(settings, material, scratch / "checkpoint.pt", job.on_epoch)
    return trained, replace(record, seconds=record.seconds + augmenting)


def _train(
    settings: Settings, material: Material, checkpoint: Path, on_epoch: Callable[[History], None] = lambda _: None
) -> tuple[TrainedModel, TrainingRecord]:
    settings, hardware, tokenizers = (
        _sized(settings, Sizing.of(material.train)),
        _hardware(settings),
        material.tokenizers,
    )
    train = Variation(material.train, tokenizers, settings.train, settings.seed)
    valid = Examples(*tokenizers.encode(material.valid))
    torch.manual_seed(settings.seed)
    model = build_model(settings.model, tokenizers).to(hardware.device)
    if material.parent:
        start_from_parent(model, tokenizers, material.parent.members[0][1], material.parent.tokenizers)
    say(f"train: {settings.model.name}, {sum(each.numel() for each in model.parameters()):,} parameters, on {hardware}")
    vectors = {} if material.parent else material.vectors
    record = fit(model, train, valid, vectors, settings.train, hardware, settings.seed, checkpoint, on_epoch)
    lengths = Lengths.measure(train.plain.sources, train.plain.targets)
    members = ((settings.model, model),)
    return TrainedModel(settings.data.source, settings.data.target, tokenizers, lengths, members), record


def _hardware(settings: Settings) -> Hardware:
    return Hardware.choose(settings.device, settings.precision)


def _sized(settings: Settings, sizing: Sizing) -> Settings:
    def filled(section: Any, *keys: str) -> Any:
        chosen = {key: getattr(sizing, key) for key in keys if getattr(section, key) is None}
        for key, value in chosen.items():
            say(f"train: {key} is {value}, for a corpus of this size")
        return replace(section, **chosen)

    train = filled(settings.train, "epochs", *([] if settings.train.batch_size else ["batch_tokens"]))
    return replace(settings, model=filled(settings.model, "dropout"), train=train)


def _train_members(job: Job) -> tuple[TrainedModel, TrainingRecord]:
    """Members are single runs with successive seeds, so ensembles of two and of five share their first two."""
    single = replace(job.settings, train=replace(job.settings.train, members=1))
    members = [Job(job.root, replace(single, seed=single.seed + n)) for n in range(job.settings.train.members)]
    members[0].on_epoch = job.on_epoch
    folders = [member.folder("train") for member in members]
    records = [read_record(folder) for folder in folders]
    seconds, tokens = sum(each.seconds for each in records), sum(each.tokens for each in records)
    return TrainedModel.load(*folders), replace(records[0], seconds=seconds, tokens=tokens)
