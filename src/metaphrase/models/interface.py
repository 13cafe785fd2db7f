"""What search needs of a model, and what training needs of a network.

Shapes: B sentences, R rows (each sentence's hypotheses, side by side, so a multiple of B),
S source positions, T target positions, H units, V target tokens.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from metaphrase.text.tokenizer import PAD, START

NEVER = -1e4  # the output bias of a token that is not to be chosen


@dataclass(frozen=True)
class State:
    """All that a model knows of the sources and of the tokens so far. A model itself never changes."""

    per_sentence: tuple[Tensor, ...] = ()
    per_row: tuple[Tensor, ...] = ()
    members: tuple["State", ...] = ()

    def select(self, rows: Tensor, sentences: Tensor | None = None) -> "State":
        """Go on with these rows, which belong to these sentences (by default, to all as before)."""
        shared = self.per_sentence
        return State(
            shared if sentences is None else tuple(tensor.index_select(0, sentences) for tensor in shared),
            tuple(tensor.index_select(0, rows) for tensor in self.per_row),
            tuple(member.select(rows, sentences) for member in self.members),
        )


@dataclass(frozen=True)
class Step:
    output: Tensor  # [R, T, V] from `predict`, [R, T, H] from `decode`
    state: State
    attention: Tensor | None = None  # [R, T, S]


class Model(nn.Module, ABC):
    @abstractmethod
    def encode(self, source: Tensor) -> State:
        """The state before the first target token, with one row a sentence. `source` is [B, S], padded on the right."""

    @abstractmethod
    def predict(self, state: State, tokens: Tensor) -> Step:
        """Log-probabilities, in fp32, of what follows each of `tokens` [R, T]."""

    def sentence_vectors(self, source: Tensor) -> Tensor | None:
        """[B, H], if the model sums up a sentence in one vector."""
        return None


class Network(Model):
    """A model that is trained by gradient. Training applies `output` itself, to real tokens only."""

    source_embedding: nn.Embedding
    target_embedding: nn.Embedding
    output: nn.Linear
    embedding_scale = 1.0  # by which a token's vector is multiplied on the way in

    @abstractmethod
    def decode(self, state: State, tokens: Tensor) -> Step:
        """The features from which `output` predicts what follows each of `tokens`."""

    def predict(self, state: State, tokens: Tensor) -> Step:
        step = self.decode(state, tokens)
        return Step(self.output(step.output).log_softmax(-1, dtype=torch.float32), step.state, step.attention)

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
