"""Stage 4: train a model, or each member of an ensemble."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from safetensors.numpy import load_file

from metaphrase.console import console, say
from metaphrase.corpus.pairs import Pair
from metaphrase.corpus.prepare import read_part
from metaphrase.corpus.sizing import Sizing
from metaphrase.files import read_json, write_json
from metaphrase.hardware import Hardware, keep_freed_memory
from metaphrase.model_folder import MODEL, Lengths, TrainedModel
from metaphrase.models.build import build_model
from metaphrase.models.interface import Network
from metaphrase.models.pretrained import PretrainedNetwork
from metaphrase.models.settings import SHARE_OF_EPOCHS
from metaphrase.pipeline.augment import extra_pairs
from metaphrase.pipeline.embed import VECTORS
from metaphrase.pipeline.inputs import CHECKPOINT, PARENT
from metaphrase.pipeline.job import Job
from metaphrase.pipeline.settings import Settings
from metaphrase.search.settings import SearchSettings
from metaphrase.text.subwords import SubwordTokenizer
from metaphrase.text.tokenizers import Tokenizers
from metaphrase.training import processes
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
    extra: Sequence[Pair] = ()
    vectors: Mapping[str, np.ndarray] = field(default_factory=dict)
    parent: TrainedModel | None = None
    pretrained: Path | None = None


def run(job: Job, output: Path) -> None:
    keep_freed_memory()
    trained, record = _train_members(job) if job.settings.train.members > 1 else _train_one(job)
    trained.save(output / MODEL)
    write_json(output / RECORD, asdict(record))


def hardware_for(settings: Settings) -> Hardware:
    return Hardware.choose(settings.device, settings.precision)


def read_record(folder: Path) -> TrainingRecord:
    return TrainingRecord(**read_json(folder / RECORD))


def _train_one(job: Job) -> tuple[TrainedModel, TrainingRecord]:
    settings, prepared, scratch = job.settings, job.folder("preprocess"), job.scratch("train")
    train, valid = (read_part(prepared, part) for part in ("train", "valid"))
    parent = TrainedModel.load(job.folder("download") / PARENT) if settings.train.start_from else None

    def back_translate(sentences: list[str]) -> list[str]:
        backward = [[Pair(pair.target, pair.source) for pair in part] for part in (train, valid)]
        material = Material(backward[0], backward[1], Tokenizers.learn(backward[0], settings.text))
        trained, _ = _train(settings, material, scratch / "backward.pt")
        return Translator(trained, SearchSettings(), hardware_for(settings)).translate(sentences)

    started = time.perf_counter()
    extra = extra_pairs(job, train, back_translate) if settings.augment.files else []
    augmenting = time.perf_counter() - started
    vectors, pretrained = load_file(job.folder("embed") / VECTORS), job.folder("download") / CHECKPOINT
    material = Material(train, valid, Tokenizers.load(prepared), extra, vectors, parent, pretrained)
    trained, record = _train(settings, material, scratch / "checkpoint.pt", job.on_epoch)
    return trained, replace(record, seconds=record.seconds + augmenting)


def follow_leader() -> None:
    """Under `torchrun`, all that the other processes do: take part in each training, until the leader sends None."""
    keep_freed_memory()
    console.quiet = True
    while order := processes.from_leader(cast(tuple[Settings, Material] | None, None)):
        _train(*order, None)


def _train(
    settings: Settings,
    material: Material,
    checkpoint: Path | None,
    on_epoch: Callable[[History], None] = lambda _: None,
) -> tuple[TrainedModel, TrainingRecord]:
    if not processes.rank():
        processes.from_leader((settings, replace(material, pretrained=None)))  # they get its weights from ours
    started, hardware = time.perf_counter(), hardware_for(settings)
    settings = _sized(settings, Sizing.of([*material.train, *material.extra]))
    train = Variation(material.train, material.tokenizers, settings.train, settings.seed, material.extra)
    tokenizers, aligning = train.tokenizers, time.perf_counter() - started
    valid = Examples(*tokenizers.encode(material.valid))
    torch.manual_seed(settings.seed)
    model = build_model(settings.model, tokenizers).to(hardware.device)
    if material.pretrained and isinstance(model, PretrainedNetwork):
        model.start_from_checkpoint(material.pretrained)
    if material.parent:
        start_from_parent(model, tokenizers, material.parent.members[0][1], material.parent.tokenizers)
    shared = f", in each of {processes.count()} processes" * (processes.count() > 1)
    size = sum(each.numel() for each in model.parameters())
    say(f"train: {settings.model.name}, {size:,} parameters, on {hardware}{shared}")
    vectors = {} if material.parent else material.vectors
    record = fit(model, train, valid, vectors, settings.train, hardware, settings.seed, checkpoint, on_epoch)
    lengths = Lengths.measure(train.plain.sources, train.plain.targets, tokenizers.target.most_tokens)
    members, record = ((settings.model, model),), replace(record, seconds=record.seconds + aligning)
    shortlist = (
        train.target_tokens() if isinstance(tokenizers.target, SubwordTokenizer) and isinstance(model, Network) else ()
    )
    return TrainedModel(settings.data.source, settings.data.target, tokenizers, lengths, members, shortlist), record


def _sized(settings: Settings, sizing: Sizing) -> Settings:
    def filled(section: Any, **values: float) -> Any:
        chosen = {key: value for key, value in values.items() if getattr(section, key) is None}
        for key, value in chosen.items():
            say(f"train: {key} is {value}, for a corpus of this size")
        return replace(section, **chosen)

    effort = settings.train.effort * SHARE_OF_EPOCHS.get(settings.model.architecture, 1)
    batch = {} if settings.train.batch_size else {"batch_tokens": sizing.batch_tokens}
    train = filled(settings.train, epochs=max(1, round(effort * sizing.epochs)), **batch)
    return replace(settings, model=filled(settings.model, dropout=sizing.dropout), train=train)


def _train_members(job: Job) -> tuple[TrainedModel, TrainingRecord]:
    """Members are single runs with successive seeds, so ensembles of two and of five share their first two."""
    settings = job.settings
    networks = (
        [replace(settings.model, name=settings.model.architecture), job.partner] if job.partner else [settings.model]
    )
    single = replace(settings, train=replace(settings.train, members=1, partner=None, minutes=None))
    for network in networks:  # so that vectors which fit only one of them fail now
        Job(job.root, replace(single, model=network)).folder("embed")
    folders: list[Path] = []
    records: list[TrainingRecord] = []
    for number in range(settings.train.members):
        turn, place = divmod(number, len(networks))
        # The next member should take as long as the last of its kind.
        seconds = [each.seconds for each in records]
        if seconds and sum(seconds) + seconds[-min(number, len(networks))] > 60 * (settings.train.minutes or math.inf):
            say(f"train: {number} members fit into {settings.train.minutes:g} minutes")
            break
        member = Job(job.root, replace(single, model=networks[place], seed=settings.seed + turn))
        if not number:
            member.on_epoch = job.on_epoch
        folders.append(member.folder("train"))
        records.append(read_record(folders[-1]))
    total, tokens = sum(each.seconds for each in records), sum(each.tokens for each in records)
    return TrainedModel.load(*folders), replace(records[0], seconds=total, tokens=tokens)
