"""Optimisers, and their learning rate over time."""

import math

import torch
from torch import optim

from metaphrase.models.interface import Network
from metaphrase.training.muon import Muon
from metaphrase.training.settings import TrainSettings


def build_optimizers(network: Network, settings: TrainSettings, dtype: torch.dtype) -> list[optim.Optimizer]:
    """Constants that the thesis does not give are Keras's. The loop sets the rate."""
    parameters = [each for each in network.parameters() if each.requires_grad]
    if settings.optimizer == "adam":
        return [optim.Adam(parameters, betas=(0.9, settings.beta2), eps=1e-7, fused=True)]
    if settings.optimizer == "sgd":
        return [optim.SGD(parameters, momentum=settings.momentum, fused=True)]
    if settings.optimizer == "rmsprop":
        return [optim.RMSprop(parameters, alpha=0.9, eps=1e-7)]
    # Muon is for hidden matrices; the tables and the vectors take Adam at the same rate.
    tables = {network.source_embedding.weight, network.target_embedding.weight, network.output.weight}
    matrices = {each: None for each in parameters if each.ndim == 2 and len(each) > 1 and each not in tables}
    return [
        Muon(list(matrices), settings.weight_decay, dtype),
        optim.Adam([each for each in parameters if each not in matrices], betas=(0.9, 0.98), fused=True),
    ]


def learning_rate(settings: TrainSettings, epochs_done: float) -> float:
    assert settings.learning_rate and settings.epochs
    if settings.schedule == "halving" and epochs_done >= settings.halve_after:
        return settings.learning_rate / 2 ** (1 + math.floor(2 * (epochs_done - settings.halve_after)))
    share = epochs_done / settings.epochs
    risen = share / settings.warm_up
    if settings.schedule == "linear":
        return settings.learning_rate * min(risen, (1 - share) / (1 - settings.warm_up))
    if settings.schedule == "inverse_root":
        return settings.learning_rate * (risen if risen < 1 else risen**-0.5)
    return settings.learning_rate
