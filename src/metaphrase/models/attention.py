"""Attention of a recurrent decoder over the encoder's states."""

import torch
from torch import Tensor, nn

from metaphrase.models.interface import State


class DotAttention(nn.Module):
    """Luong's dot product. It is not scaled down: recurrent states are small already."""

    def __init__(self, units: int) -> None:
        super().__init__()

    def keys(self, memory: Tensor) -> tuple[Tensor, ...]:
        """What is worked out once for a source, besides its memory."""
        return ()

    def scores(self, queries: Tensor, state: State) -> Tensor:
        """[B, K * T, S]."""
        return state.by_sentence(queries) @ state.per_sentence[0].mT

    def forward(self, queries: Tensor, state: State) -> tuple[Tensor, Tensor]:
        """Contexts [R, T, H] and weights [R, T, S]. Per sentence, the state starts with memory, padding and keys."""
        memory, padding, *_ = state.per_sentence
        weights = self.scores(queries, state).masked_fill(padding[:, None], -torch.inf).softmax(-1)
        return state.by_row(weights @ memory, queries.size(1)), state.by_row(weights, queries.size(1))


class AdditiveAttention(DotAttention):
    """Bahdanau's score: a small network over each query and key."""

    def __init__(self, units: int) -> None:
        super().__init__(units)
        self.key = nn.Linear(units, units)
        self.query = nn.Linear(units, units, bias=False)
        self.energy = nn.Linear(units, 1, bias=False)

    def keys(self, memory: Tensor) -> tuple[Tensor, ...]:
        return (2 * self.key(memory),)

    def scores(self, queries: Tensor, state: State) -> Tensor:
        # tanh(x) is 2 sigmoid(2x) - 1, which is faster on a CPU. The softmax ignores the constant.
        keys = state.for_rows(state.per_sentence[2], len(queries))
        hidden = torch.add(keys[:, None], self.query(queries)[:, :, None], alpha=2).sigmoid_()
        return state.by_sentence(2 * self.energy(hidden).squeeze(-1))


ATTENTIONS = {"dot": DotAttention, "additive": AdditiveAttention}
