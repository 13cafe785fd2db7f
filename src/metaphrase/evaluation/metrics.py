"""BLEU, chrF and the thesis's accuracy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import mean

import numpy as np
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.metrics.base import Metric

from metaphrase.corpus.pairs import Pair


@dataclass(frozen=True)
class Score:
    value: float
    signature: str
    statistics: np.ndarray  # sacrebleu's, for each sentence


@dataclass(frozen=True)
class Outputs:
    """A system's translation of each distinct source, and all of that source's references."""

    sources: list[str]
    hypotheses: list[str]
    references: list[list[str]]

    @classmethod
    def group(cls, pairs: Sequence[Pair], translations: Sequence[str]) -> "Outputs":
        hypotheses: dict[str, str] = {}
        references: dict[str, list[str]] = {}
        for pair, translation in zip(pairs, translations, strict=True):
            hypotheses.setdefault(pair.source, translation)
            references.setdefault(pair.source, []).append(pair.target)
        return cls(list(hypotheses), list(hypotheses.values()), list(references.values()))

    def reference_streams(self) -> list[list[str]]:
        """sacrebleu's layout: the first references, the second ones and so on, with None where one is lacking."""
        return [list(stream) for stream in zip_longest(*self.references)]

    def bleu(self, metric: BLEU | None = None) -> Score:
        return self._score(metric or BLEU())

    def chrf(self) -> Score:
        return self._score(CHRF())

    def _score(self, metric: Metric) -> Score:
        # The two halves of `corpus_score`, since intervals need what lies between them.
        statistics = np.array(metric._extract_corpus_statistics(self.hypotheses, self.reference_streams()))
        return Score(value_of(statistics.sum(0), metric), str(metric.get_signature()), statistics)


def value_of(summed_statistics: np.ndarray, metric: Metric) -> float:
    return metric._compute_score_from_stats(summed_statistics.tolist()).score


def thesis_metric() -> BLEU:
    """BLEU on the thesis's words: lower case, with their punctuation attached."""
    return BLEU(lowercase=True, tokenize="none", force=True)


def accuracy(references: Sequence[str], translations: Sequence[str]) -> float:
    """Equation 5.1: the share of predicted words that equal the reference's word in the same position."""
    correct = predicted = 0
    for reference, translation in zip(references, translations, strict=True):
        words = translation.lower().split()
        correct += sum(word == wanted for word, wanted in zip(words, reference.lower().split(), strict=False))
        predicted += len(words)
    return correct / max(predicted, 1)


def oracle(outputs: Outputs, lists: Mapping[str, Sequence[str]]) -> Outputs:
    """From each source's list, the entry with the best sentence BLEU: what a perfect rescorer could pick."""
    metric = BLEU(effective_order=True)
    picked = [
        max(lists[source], key=lambda text: metric.sentence_score(text, wanted).score)
        for source, wanted in zip(outputs.sources, outputs.references, strict=True)
    ]
    return Outputs(outputs.sources, picked, outputs.references)


def bleu_by_length(outputs: Outputs, groups: int = 8) -> list[tuple[float, float]]:
    """Mean source length in words, and BLEU, for groups of about equal size. No length is in two groups."""
    lengths = [len(source.split()) for source in outputs.sources]
    ordered = sorted(lengths)
    bounds = sorted({ordered[(len(ordered) * number - 1) // groups] for number in range(1, groups + 1)})
    points = []
    for low, high in pairwise([0, *bounds]):
        chosen = [index for index, length in enumerate(lengths) if low < length <= high]
        group = Outputs(*([column[index] for index in chosen] for column in vars(outputs).values()))
        points.append((mean(lengths[index] for index in chosen), group.bleu().value))
    return points
