"""Settings that follow from the size of a corpus, for the keys that a recipe leaves null."""

from collections.abc import Sequence
from dataclasses import dataclass

from metaphrase.corpus.pairs import Pair

# Characters on both sides of Tatoeba's English–Greek training part, to which the values are scaled.
REFERENCE_SIZE = 670_000


@dataclass(frozen=True)
class Sizing:
    subwords: int
    dropout: float
    epochs: float
    batch_tokens: int

    @classmethod
    def of(cls, train: Sequence[Pair]) -> "Sizing":
        characters = sum(len(pair.source) + len(pair.target) for pair in train)
        size = characters / REFERENCE_SIZE
        return cls(
            subwords=int(min(16_000, max(500, round(4000 * size**0.5, -2)))),
            dropout=round(min(0.3, max(0.1, 0.2 * size**-0.25)), 2),
            epochs=min(60, max(4, 24 * size**-0.4)),
            batch_tokens=int(min(4000, max(200, round(1000 * size**0.5, -2)))),
        )
