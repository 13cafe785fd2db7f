"""Stage 4: train a model, or each member of an ensemble."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from safetensors.numpy import load_file

from metaphrase.console import say
from metaphrase.corpus.prepare import read_part
from metaphrase.corpus.sizing import Sizing
from metaphrase.pipeline.settings import Settings
from metaphrase.training.variation import Variation
from metaphrase.files import read_json, write_json
from metaphrase.hardware import Hardware, keep_freed_memory
from metaphrase.model_folder import Lengths, TrainedModel
from metaphrase.models.build import build_model
from metaphrase.pipeline.embed import VECTORS
from metaphrase.pipeline.job import Job
from metaphrase.text.tokenizers import Tokenizers
from metaphrase.training.batches import Examples
from metaphrase.training.fit import fit
from metaphrase.training.loop import TrainingRecord

RECORD = "training.json"


def run(job: Job, output: Path) -> None:
    trained, record = _train_members(job) if job.settings.train.members > 1 else _train_one(job)
    trained.save(output / "model")
    write_json(output / RECORD, asdict(record))


def read_record(folder: Path) -> TrainingRecord:
    return TrainingRecord(**read_json(folder / RECORD))


def _train_one(job: Job) -> tuple[TrainedModel, TrainingRecord]:
    prepared = job.folder("preprocess")
    pairs, tokenizers = read_part(prepared, "train"), Tokenizers.load(prepared)
    settings = _sized(job.settings, Sizing.of(pairs))
    hardware = Hardware.choose(settings.device, settings.precision)
    train = Variation(pairs, tokenizers, settings.train, settings.seed)
    valid = Examples(*tokenizers.encode(read_part(prepared, "valid")))
    vectors = load_file(job.folder("embed") / VECTORS)
    keep_freed_memory()
    torch.manual_seed(settings.seed)
    model = build_model(settings.model, tokenizers).to(hardware.device)
    say(f"train: {settings.model.name}, {sum(each.numel() for each in model.parameters()):,} parameters, on {hardware}")
    checkpoint = job.scratch("train") / "checkpoint.pt"
    record = fit(model, train, valid, vectors, settings.train, hardware, settings.seed, checkpoint, job.on_epoch)
    lengths = Lengths.measure(train.plain.sources, train.plain.targets)
    members = ((settings.model, model),)
    return TrainedModel(settings.data.source, settings.data.target, tokenizers, lengths, members), record


def _sized(settings: Settings, sizing: Sizing) -> Settings:
    def filled(section: Any, *keys: str) -> Any:
        chosen = {key: getattr(sizing, key) for key in keys if getattr(section, key) is None}
        for key, value in chosen.items():
            say(f"train: {key} is {value}, for a corpus of this size")
        return replace(section, **chosen)

    return replace(settings, model=filled(settings.model, "dropout"), train=filled(settings.train, "epochs", "batch_size"))


def _train_members(job: Job) -> tuple[TrainedModel, TrainingRecord]:
    """Members are single runs with successive seeds, so ensembles of two and of five share their first two."""
    single = replace(job.settings, train=replace(job.settings.train, members=1))
    members = [Job(job.root, replace(single, seed=single.seed + n)) for n in range(job.settings.train.members)]
    members[0].on_epoch = job.on_epoch
    folders = [member.folder("train") for member in members]
    records = [read_record(folder) for folder in folders]
    seconds, tokens = sum(each.seconds for each in records), sum(each.tokens for each in records)
    return TrainedModel.load(*folders), replace(records[0], seconds=seconds, tokens=tokens)
