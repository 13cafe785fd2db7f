"""How far a score can be trusted: over test sentences, and over seeds."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, stdev
from typing import Any

from sacrebleu.metrics import BLEU
from sacrebleu.significance import PairedTest

from metaphrase.errors import UserError
from metaphrase.evaluation.metrics import Outputs

RESAMPLES = 1000


@dataclass(frozen=True)
class Interval:
    mean: float
    margin: float  # half the width of the 95% interval


def bleu_margin(outputs: Outputs, metric: BLEU | None = None) -> float:
    """Half the width of BLEU's 95% bootstrap interval over the test sentences."""
    score = (metric or BLEU()).corpus_score(outputs.hypotheses, outputs.reference_streams(), n_bootstrap=RESAMPLES)
    return float(score._ci)  # sacrebleu shows the interval in text only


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
