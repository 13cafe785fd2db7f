"""N-best lists, and the Moses format for them: `index ||| text ||| features ||| score`."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from metaphrase.corpus.pairs import normalise
from metaphrase.errors import UserError


@dataclass(frozen=True)
class Translation:
    text: str
    score: float


Lists = dict[str, list[Translation]]  # by source


def ranked(translations: Iterable[Translation]) -> list[Translation]:
    """Best first, each text once."""
    best: dict[str, Translation] = {}
    for translation in sorted(translations, key=lambda each: -each.score):
        best.setdefault(translation.text, translation)
    return list(best.values())


def to_moses(lists: Iterable[Sequence[Translation]], first_index: int = 0) -> str:
    return "".join(
        f"{index} ||| {each.text} ||| metaphrase= {each.score:.4f} ||| {each.score:.4f}\n"
        for index, translations in enumerate(lists, first_index)
        for each in translations
    )


def from_moses(lines: Iterable[str], sentences: int, name: str) -> list[list[Translation]]:
    lists: list[list[Translation]] = [[] for _ in range(sentences)]
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        fields = line.split("|||")
        # The score is the last field that is one number: alignments may follow it, and the text may hold bars.
        place = next((place for place in range(len(fields) - 1, 2, -1) if _is_number(fields[place])), None)
        if place is None or not fields[0].strip().isdecimal():
            raise UserError(f"{name}, line {number}: expected 'index ||| text ||| features ||| score'.")
        if int(fields[0]) >= sentences:
            raise UserError(f"{name}, line {number}: index {int(fields[0])}, but there are {sentences} sources.")
        lists[int(fields[0])].append(Translation(normalise("|||".join(fields[1 : place - 1])), float(fields[place])))
    if [] in lists:
        raise UserError(f"{name} has no translation of source {lists.index([])}, counting from 0.")
    return lists


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False
