"""What search needs of a model, and what training needs of a network.

Shapes: B sentences, R rows (hypotheses, each of one sentence), S source positions, T target positions, H units,
V target tokens.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from metaphrase.models.int8 import use_int8
from metaphrase.text.tokenizer import PAD, START

NEVER = -1e4  # the output bias of a token that is not to be chosen


@dataclass(frozen=True)
class Seating:
    """Where sentences have unequal numbers of rows, each has K seats, some of them empty."""

    rows: Tensor  # [B * K] each seat's row; for an empty seat, any
    seats: Tensor  # [R] each row's seat


@dataclass(frozen=True)
class State:
    """All that a model knows of the sources and of the tokens so far. A model itself never changes."""

    per_sentence: tuple[Tensor, ...] = ()
    per_row: tuple[Tensor, ...] = ()
    members: tuple["State", ...] = ()
    seating: Seating | None = None  # without it, the sentences have equally many rows, side by side

    def select(self, rows: Tensor, sentences: Tensor | None = None, seating: Seating | None = None) -> "State":
        """Go on with these rows, which belong to these sentences (by default, to all as before)."""
        shared = self.per_sentence
        return State(
            shared if sentences is None else tuple(tensor.index_select(0, sentences) for tensor in shared),
            tuple(tensor.index_select(0, rows) for tensor in self.per_row),
            tuple(member.select(rows, sentences, seating) for member in self.members),
            seating,
        )

    def by_sentence(self, by_row: Tensor) -> Tensor:
        """[R, T, X] as [B, K * T, X]: a sentence's rows are one long run of queries on its one copy of the source."""
        seated = by_row.index_select(0, self.seating.rows) if self.seating else by_row
        return seated.reshape(self.per_sentence[0].size(0), -1, by_row.size(2))

    def by_row(self, by_sentence: Tensor, steps: int) -> Tensor:
        """The inverse, for rows of this many steps."""
        seated = by_sentence.reshape(-1, steps, by_sentence.size(2))
        return seated.index_select(0, self.seating.seats) if self.seating else seated

    def for_rows(self, per_sentence: Tensor, rows: int) -> Tensor:
        """[B, ...] as [R, ...]."""
        if self.seating:
            return per_sentence.index_select(0, self.seating.seats // (len(self.seating.rows) // len(per_sentence)))
        return (
            per_sentence if rows == len(per_sentence) else per_sentence.repeat_interleave(rows // len(per_sentence), 0)
        )


@dataclass(frozen=True)
class Step:
    output: Tensor  # [R, T, V] from `predict`, [R, T, H] from `decode`
    state: State
    attention: Callable[[], Tensor] | None = None  # [R, T, S]. On request, since search has no use for it


class Model(nn.Module, ABC):
    @abstractmethod
    def encode(self, source: Tensor, lengths: Tensor | None = None) -> State:
        """The state before the first target token, with one row a sentence.

        `source` is [B, S], padded on the right. Its `lengths`, on the CPU, spare a model from waiting for a GPU.
        """

    @abstractmethod
    def predict(self, state: State, tokens: Tensor) -> Step:
        """Log-probabilities, in fp32, of what follows each of `tokens` [R, T]."""

    def sentence_vectors(self, source: Tensor) -> Tensor | None:
        """[B, H], if the model sums up a sentence in one vector."""
        return None

    def narrow_to(self, tokens: Tensor) -> None:
        """From now on, `predict` gives the probabilities of these tokens alone, in this order."""
        raise NotImplementedError

    def quantize(self) -> None:
        """Run the large products in int8 from now on, where the model bears that. It can no longer be trained."""


class Network(Model):
    """A model that is trained by gradient. Training applies `output` itself, to real tokens only."""

    source_embedding: nn.Embedding
    target_embedding: nn.Embedding
    output: nn.Linear
    embedding_scale = 1.0  # by which a token's vector is multiplied on the way in

    @abstractmethod
    def decode(self, state: State, tokens: Tensor, lengths: Tensor | None = None) -> Step:
        """The features from which `output` predicts what follows each of `tokens`.

        With `lengths` [R], on the CPU, only that many features of each row are wanted, and not the next state.
        """

    def predict(self, state: State, tokens: Tensor) -> Step:
        step = self.decode(state, tokens)
        return Step(self.output(step.output).log_softmax(-1, dtype=torch.float32), step.state, step.attention)

    def narrow_to(self, tokens: Tensor) -> None:
        weight, bias = (each.detach() for each in self.output.parameters())
        left_out = torch.ones_like(bias, dtype=torch.bool).index_fill(0, tokens[tokens != PAD], False)
        kept_weight, kept_bias = weight[tokens], bias[tokens]
        # PAD, which search never takes, stands for all the rest, so that the others keep about their probabilities.
        kept_weight[PAD], kept_bias[PAD] = weight[left_out].mean(0), bias[left_out].logsumexp(0)
        self.output.weight, self.output.bias = nn.Parameter(kept_weight), nn.Parameter(kept_bias)

    def quantize(self) -> None:
        for module in self.modules():
            if isinstance(module, nn.Linear):
                use_int8(module, "forward", module.weight, module.bias)

    def tie_embeddings(self) -> None:
        """One table for the source, the target and the output."""
        self.source_embedding.weight = self.output.weight = self.target_embedding.weight

    def penalised(self) -> tuple[list[Tensor], list[Tensor]]:
        """The weights and the biases that the L1 and L2 penalties cover."""
        return [], []


def shifted(target: Tensor) -> Tensor:
    """The decoder's input under teacher forcing: START, then all but the last token."""
    return nn.functional.pad(target[:, :-1], (1, 0), value=START)


def reversal(source: Tensor) -> Tensor:
    """Positions [B, S] that turn each sentence round, and leave END and the padding in place. Its own inverse."""
    positions = torch.arange(source.size(1), device=source.device)
    words = (source != PAD).sum(1, keepdim=True) - 1
    return torch.where(positions < words, words - 1 - positions, positions)
