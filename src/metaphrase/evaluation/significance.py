"""How far a score can be trusted: over test sentences, and over seeds."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, stdev

from sacrebleu.metrics import BLEU
from sacrebleu.significance import PairedTest

from metaphrase.errors import UserError
from metaphrase.evaluation.metrics import Outputs

RESAMPLES = 1000


@dataclass(frozen=True)
class Comparison:
    first: float
    second: float
    p_value: float


@dataclass(frozen=True)
class Interval:
    mean: float
    margin: float  # half the width of the 95% interval


def bleu_margin(outputs: Outputs, metric: BLEU | None = None) -> float:
    """Half the width of BLEU's 95% bootstrap interval over the test sentences."""
    score = (metric or BLEU()).corpus_score(outputs.hypotheses, outputs.reference_streams(), n_bootstrap=RESAMPLES)
    return float(score._ci)  # sacrebleu shows the interval in text only


def paired_bootstrap(first: Outputs, second: Outputs) -> Comparison:
    if (first.sources, first.references) != (second.sources, second.references):
        raise UserError("The two runs have different test sets, so their scores cannot be compared.")
    systems = [("first", first.hypotheses), ("second", second.hypotheses)]
    test = PairedTest(systems, {"BLEU": BLEU(references=first.reference_streams())}, None, "bs", RESAMPLES)
    baseline, other = test()[1]["BLEU"]
    # sacrebleu counts resamples that differ by strictly more, which calls two equal systems different.
    p_value = 1.0 if baseline.score == other.score else other.p_value
    return Comparison(baseline.score, other.score, p_value)


def over_seeds(values: Sequence[float]) -> Interval:
    """Student's interval for the mean of two values or more."""
    from scipy.stats import t

    return Interval(mean(values), float(t.ppf(0.975, len(values) - 1)) * stdev(values) / len(values) ** 0.5)
