"""Optimisers, and their learning rate over time."""

import math

from torch import nn, optim

from metaphrase.training.settings import TrainSettings


def build_optimizer(network: nn.Module, settings: TrainSettings) -> optim.Optimizer:
    """Constants that the thesis does not give are Keras's."""
    parameters, rate = network.parameters(), learning_rate(settings, 0)
    if settings.optimizer == "adam":
        return optim.Adam(parameters, rate, eps=1e-7, fused=True)
    if settings.optimizer == "sgd":
        return optim.SGD(parameters, rate, momentum=settings.momentum, fused=True)
    return optim.RMSprop(parameters, rate, alpha=0.9, eps=1e-7)


def learning_rate(settings: TrainSettings, epochs_done: float) -> float:
    assert settings.learning_rate is not None
    if settings.schedule == "halving" and epochs_done >= settings.halve_after:
        return settings.learning_rate / 2 ** (1 + math.floor(2 * (epochs_done - settings.halve_after)))
    return settings.learning_rate
