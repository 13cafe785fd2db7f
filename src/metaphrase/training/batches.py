"""Batches of pairs of similar length."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from metaphrase.text.padding import padded
from metaphrase.training.settings import TrainSettings


@dataclass(frozen=True)
class Batch:
    source: Tensor  # [B, S]
    target: Tensor  # [B, T]
    source_lengths: Tensor  # [B], on the CPU like the next
    target_lengths: Tensor  # [B], with the padding that the loss covers
    counted: Tensor  # the positions in the flattened target that the loss covers


class Examples:
    def __init__(self, sources: Sequence[list[int]], targets: Sequence[list[int]]) -> None:
        self.sources, self.targets = sources, targets
        self.source_lengths = np.array([len(ids) for ids in sources])
        self.target_lengths = np.array([len(ids) for ids in targets])

    def __len__(self) -> int:
        return len(self.sources)

    def batches_per_epoch(self, settings: TrainSettings) -> int:
        if settings.batch_tokens:
            return min(len(self), math.ceil(self.target_lengths.sum() / settings.batch_tokens))
        return math.ceil(len(self) / (settings.batch_size or 1))

    def plan(self, settings: TrainSettings, count: int, seed: Sequence[int]) -> list[np.ndarray]:
        """The indices of an epoch's `count` batches. Most have one source length, and so need no packing."""
        generator = np.random.default_rng(seed)
        # Not by target length as well: batches that all end at one step teach a length, and cost several BLEU.
        order = np.lexsort((generator.random(len(self)), self.source_lengths))
        numbers = np.arange(1, count)
        cuts = numbers * (settings.batch_size or 1)
        if settings.batch_tokens:
            totals = self.target_lengths[order].cumsum()
            before = np.maximum.accumulate(totals.searchsorted(numbers * totals[-1] / count) - numbers)
            cuts = numbers + before.clip(0, len(self) - count)  # so that no batch is empty
        batches = np.split(order, cuts)
        # Longest target first, so that a decoder which runs step by step can drop the rows that have ended.
        batches = [each[np.argsort(-self.target_lengths[each], kind="stable")] for each in batches]
        return [batches[index] for index in generator.permutation(count)]

    def batch(self, indices: np.ndarray, device: torch.device, unmasked_padding: int = 0) -> Batch:
        source = padded([self.sources[index] for index in indices])
        target = padded([self.targets[index] for index in indices], unmasked_padding)
        source_lengths, real = (torch.tensor(each[indices]) for each in (self.source_lengths, self.target_lengths))
        lengths = real.clamp(unmasked_padding)
        counted = (torch.arange(target.size(1)) < lengths[:, None]).flatten().nonzero()[:, 0]
        source, target, counted = (each.to(device, non_blocking=True) for each in (source, target, counted))
        return Batch(source, target, source_lengths, lengths, counted)
