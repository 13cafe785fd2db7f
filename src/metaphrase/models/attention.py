"""Attention of a recurrent decoder over the encoder's states."""

import torch
from torch import Tensor, nn


class DotAttention(nn.Module):
    """Luong's dot product. It is not scaled down: recurrent states are small already."""

    def __init__(self, units: int) -> None:
        super().__init__()

    def keys(self, memory: Tensor) -> Tensor:
        return memory

    def scores(self, queries: Tensor, keys: Tensor) -> Tensor:
        return queries @ keys.mT

    def forward(self, queries: Tensor, keys: Tensor, memory: Tensor, padding: Tensor) -> tuple[Tensor, Tensor]:
        """Contexts [R, T, H] and weights [R, T, S]. A sentence's rows share its one copy of the memory."""
        rows, steps, units = queries.shape
        scores = self.scores(queries.reshape(len(memory), -1, units), keys)  # [B, R/B * T, S]
        weights = scores.masked_fill(padding[:, None], -torch.inf).softmax(-1)
        return (weights @ memory).view(rows, steps, units), weights.view(rows, steps, -1)


class AdditiveAttention(DotAttention):
    """Bahdanau's score: a small network over each query and key."""

    def __init__(self, units: int) -> None:
        super().__init__(units)
        self.key = nn.Linear(units, units)
        self.query = nn.Linear(units, units, bias=False)
        self.energy = nn.Linear(units, 1, bias=False)

    def keys(self, memory: Tensor) -> Tensor:
        return self.key(memory)

    def scores(self, queries: Tensor, keys: Tensor) -> Tensor:
        return self.energy((self.query(queries)[:, :, None] + keys[:, None]).tanh()).squeeze(-1)


ATTENTIONS = {"dot": DotAttention, "additive": AdditiveAttention}
