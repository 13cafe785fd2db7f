"""From a new model to a trained one."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import torch
from torch import nn

from metaphrase.hardware import Hardware
from metaphrase.models.interface import Model, Network
from metaphrase.models.memory import TranslationMemory
from metaphrase.training.batches import Examples
from metaphrase.training.loop import History, Trainer, TrainingRecord
from metaphrase.training.settings import TrainSettings
from metaphrase.training.variation import Variation


def fit(
    model: Model,
    train: Variation,
    valid: Examples,
    vectors: Mapping[str, np.ndarray],
    settings: TrainSettings,
    hardware: Hardware,
    seed: int,
    checkpoint: Path | None = None,
    on_epoch: Callable[[History], None] = lambda history: None,
) -> TrainingRecord:
    if isinstance(model, TranslationMemory):
        started = time.perf_counter()
        model.remember(train.plain.sources, train.plain.targets)
        return TrainingRecord(time.perf_counter() - started, int(train.plain.target_lengths.sum()), 0, [])
    assert isinstance(model, Network)
    if len(vectors) > 1 and model.source_embedding.weight is model.target_embedding.weight:
        vectors = {"target": np.where(np.isnan(vectors["target"]), vectors["source"], vectors["target"])}
    for side, table in vectors.items():
        start_from_vectors(getattr(model, f"{side}_embedding"), table / model.embedding_scale, settings.freeze_vectors)
    return Trainer(model, settings, hardware, seed).fit(train, valid, checkpoint, on_epoch)


def start_from_vectors(embedding: nn.Embedding, table: np.ndarray, freeze: bool) -> None:
    """Rows of NaN have no vector: they start at random, as large as the others, and are never frozen."""
    vectors = torch.tensor(table, device=embedding.weight.device)
    missing = vectors[:, :1].isnan()
    with torch.no_grad():
        embedding.weight.copy_(torch.where(missing, torch.randn_like(vectors) * np.nanstd(table).item(), vectors))
    if freeze:
        embedding.weight.register_hook(lambda gradient: gradient * missing)
