"""From lists of token ids to tensors of sentences of similar length."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from metaphrase.text.tokenizer import PAD


def padded(sentences: Sequence[list[int]], at_least: int = 0) -> Tensor:
    width = max(at_least, *map(len, sentences))
    return torch.from_numpy(np.array([ids + [PAD] * (width - len(ids)) for ids in sentences], np.int64))


def by_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Indices in groups of similar length, each of at most `tokens` with its padding, or of one sentence."""
    group: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if group and (len(group) + 1) * lengths[index] > tokens:
            yield group
            group = []
        group.append(index)
    if group:
        yield group
