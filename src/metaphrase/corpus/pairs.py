"""Sentence pairs, and what a reader returns."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

PLACES_SHOWN = 5


class Pair(NamedTuple):
    source: str
    target: str
    corpus: str = ""


def normalise(text: str) -> str:
    """NFC with single spaces, so no tab or line break is left. NFKC would damage Greek."""
    return " ".join(unicodedata.normalize("NFC", text).split())


@dataclass
class Reading:
    """The normalised pairs of one corpus, and a count by reason of the entries that held none."""

    pairs: list[Pair] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    first_lines: dict[str, list[int]] = field(default_factory=dict)

    def add(self, source: str, target: str, line: int) -> None:
        pair = Pair(normalise(source), normalise(target))
        if pair.source and pair.target:
            self.pairs.append(pair)
        elif pair.source or pair.target:
            self.drop("blank on one side", line)

    def drop(self, reason: str, line: int) -> None:
        self.dropped[reason] += 1
        if self.dropped[reason] <= PLACES_SHOWN:
            self.first_lines.setdefault(reason, []).append(line)

    def summary(self) -> str:
        parts = [f"{len(self.pairs):,} pairs"]
        for reason, count in self.dropped.items():
            lines = ", ".join(map(str, self.first_lines[reason])) + (", ..." if count > PLACES_SHOWN else "")
            parts.append(f"{count:,} dropped, {reason} (line {lines})")
        return "; ".join(parts)
