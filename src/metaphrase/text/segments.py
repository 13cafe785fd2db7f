"""Cutting a line that is too long for a model into pieces that it can translate."""

import re
from collections.abc import Callable

# Sentence ends first, then clause ends, then spaces.
_BREAKS = (
    re.compile(r"(?<=[.!?;؟…])\s+|(?<=[.!?;؟…][\"'”»)])\s+|(?<=[。！？])(?=.)"),
    re.compile(r"(?<=[,:·،–—])\s+"),
)


def segments(line: str, fits: Callable[[str], bool], level: int = 0) -> list[str]:
    """The line itself if it fits. No character is lost but the spaces between pieces."""
    if len(line) < 2 or fits(line):
        return [line]
    pieces = _BREAKS[level].split(line) if level < len(_BREAKS) else _halves(line)
    return [segment for piece in pieces for segment in segments(piece, fits, level + 1)]


def _halves(line: str) -> list[str]:
    words = line.split(" ")
    if len(words) == 1:
        return [line[: len(line) // 2], line[len(line) // 2 :]]
    return [" ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])]
