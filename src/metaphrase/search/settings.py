"""The `decode` settings."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class SearchSettings:
    beam: int = field(default=1, metadata={"ge": 1, "le": 1000})
    n_best: int = field(default=1, metadata={"ge": 1, "le": 1000})
    # The thesis's equations 2.13 and 2.14: summed log-probability, or its mean over the tokens.
    score: Literal["sum", "mean"] = "mean"
    # Above 0, `beam` translations are drawn at random at this temperature, and not searched for.
    temperature: float = field(default=0.0, metadata={"ge": 0})
    select: Literal["score", "mbr"] = "score"
    # Without the shortcuts: pruning, int8 and a shortlist of the vocabulary.
    exact: bool = False

    @property
    def prunes(self) -> bool:
        """Only where the single best translation is all that counts."""
        return not (self.exact or self.temperature) and self.n_best == 1 and self.select == "score"

    @property
    def width(self) -> int:
        return max(self.beam, self.n_best)

    def divisor(self, tokens: int) -> int:
        """What a log-probability is divided by to give the score."""
        return tokens if self.score == "mean" else 1


@dataclass(frozen=True)
class RescoreSettings:
    # A `model` choice, trained on the same data, whose n-best lists the run's own model rescores.
    lists_from: str | None = None
    n_best: int = field(default=100, metadata={"ge": 1, "le": 1000})
    weight: float = field(default=0.5, metadata={"ge": 0, "le": 1})
