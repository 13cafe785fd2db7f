"""Batches of pairs of similar length."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from metaphrase.text.padding import padded
from metaphrase.text.tokenizer import PAD


@dataclass(frozen=True)
class Batch:
    source: Tensor  # [B, S]
    target: Tensor  # [B, T]
    counted: Tensor  # the positions in the flattened target that the loss covers
    tokens: int  # real target tokens


class Examples:
    def __init__(self, sources: Sequence[list[int]], targets: Sequence[list[int]]) -> None:
        self.sources, self.targets = sources, targets
        self.source_lengths = np.array([len(ids) for ids in sources])
        self.target_lengths = np.array([len(ids) for ids in targets])

    def __len__(self) -> int:
        return len(self.sources)

    def plan(self, size: int, seed: Sequence[int], noise: float = 0) -> list[np.ndarray]:
        """The indices of each batch of one epoch. Most batches have one source length, and so need no packing."""
        generator = np.random.default_rng(seed)
        # Not by target length as well: batches that all end at one step teach a length, and cost several BLEU.
        ties = generator.random(len(self))
        order = np.lexsort((ties, self.source_lengths * (1 + noise * ties)))
        batches = np.split(order, range(size, len(order), size))
        return [batches[index] for index in generator.permutation(len(batches))]

    def batch(self, indices: np.ndarray, device: torch.device, unmasked_padding: int = 0) -> Batch:
        source = padded([self.sources[index] for index in indices])
        target = padded([self.targets[index] for index in indices], unmasked_padding)
        is_counted = target != PAD
        tokens = int(is_counted.sum())
        is_counted[:, :unmasked_padding] = True
        counted = is_counted.flatten().nonzero()[:, 0]
        return Batch(source.to(device), target.to(device), counted.to(device), tokens)
