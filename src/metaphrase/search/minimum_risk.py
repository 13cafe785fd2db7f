"""Minimum-Bayes-risk selection: the translation that agrees most with the others, by chrF."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from metaphrase.search.n_best import Translation

# sacrebleu's defaults.
ORDERS = range(1, 7)
BETA = 2


def by_agreement(candidates: Sequence[Translation], weights: np.ndarray) -> list[Translation]:
    """The candidates, scored by their expected chrF against one drawn with these weights."""
    expected = pairwise_chrf([each.text for each in candidates]) @ (weights / weights.sum())
    return [Translation(each.text, float(score)) for each, score in zip(candidates, expected, strict=True)]


def pairwise_chrf(texts: Sequence[str]) -> np.ndarray:
    """chrF [hypothesis, reference], from 0 to 1. sacrebleu would count each text's n-grams once for every pair."""
    texts = ["".join(text.split()) for text in texts]
    precision, orders = np.zeros((2, len(texts), len(texts)))
    for order in ORDERS:
        # The second "ab" of a text is a column of its own, so a product of rows gives clipped matches.
        columns: dict[tuple[str, int], int] = {}
        rows = [
            [columns.setdefault((gram, n), len(columns)) for gram, count in _grams(text, order) for n in range(count)]
            for text in texts
        ]
        held = np.zeros((len(texts), len(columns)), dtype=np.float32)
        for number, row in enumerate(rows):
            held[number, row] = 1
        sizes = held.sum(1)
        precision += held @ held.T / np.maximum(sizes, 1)[:, None]
        orders += np.outer(sizes > 0, sizes > 0)
    precision /= np.maximum(orders, 1)
    recall = precision.T
    return (1 + BETA**2) * precision * recall / np.maximum(BETA**2 * precision + recall, 1e-12)


def _grams(text: str, order: int) -> list[tuple[str, int]]:
    return list(Counter(text[start : start + order] for start in range(len(text) - order + 1)).items())
