"""How far a score can be trusted: over test sentences, and over seeds."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, stdev
from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU
from sacrebleu.significance import PairedTest, estimate_ci

from metaphrase.errors import UserError
from metaphrase.evaluation.metrics import Outputs, Score, value_of

RESAMPLES = 1000
SEED = 12345  # sacrebleu's


@dataclass(frozen=True)
class Interval:
    mean: float
    margin: float  # half the width of the 95% interval


def bleu_margin(bleu: Score) -> float:
    """Half the width of the 95% bootstrap interval over the sentences. sacrebleu's own takes 40 kB for each."""
    generator, count, metric = np.random.default_rng(SEED), len(bleu.statistics), BLEU()
    statistics = bleu.statistics.astype(float)
    draws = (np.bincount(generator.choice(count, count), minlength=count) for _ in range(RESAMPLES))
    return float(estimate_ci(np.array([value_of(each @ statistics, metric) for each in draws]))[1])


def shown(bleu: Score) -> str:
    return f"{bleu.value:.1f} ± {bleu_margin(bleu):.1f}"


def paired_bootstrap(baseline: Outputs, others: Sequence[Outputs]) -> list[float]:
    """For each of `others`, the p-value of its difference in BLEU from the baseline."""
    if any((other.sources, other.references) != (baseline.sources, baseline.references) for other in others):
        raise UserError("The runs have different test sets, so their scores cannot be compared.")
    if not others:
        return []
    systems: Any = [(str(number), each.hypotheses) for number, each in enumerate([baseline, *others])]
    test: Any = PairedTest(systems, {"BLEU": BLEU(references=baseline.reference_streams())}, None, "bs", RESAMPLES)
    first, *results = test()[1]["BLEU"]
    # sacrebleu counts the resamples that differ by strictly more, which calls two equal systems different.
    return [1.0 if result.score == first.score else result.p_value for result in results]


def student_interval(values: Sequence[float]) -> Interval:
    """Student's interval for the mean of two values or more."""
    from scipy.stats import t

    return Interval(mean(values), float(t.ppf(0.975, len(values) - 1)) * stdev(values) / len(values) ** 0.5)
