import math

import pytest
from sacrebleu.metrics import BLEU

from metaphrase.corpus.pairs import Pair
from metaphrase.errors import UserError
from metaphrase.evaluation import metrics
from metaphrase.evaluation.metrics import Outputs
from metaphrase.evaluation.significance import bleu_margin, paired_bootstrap, student_interval
from metaphrase.search.forced import Forced, perplexity, teacher_forced_accuracy

SENTENCES = [Pair(f"source {n}", f"this is sentence number {n}") for n in range(40)]


def system(right):
    return Outputs.group(SENTENCES, [p.target if n < right else "this is not" for n, p in enumerate(SENTENCES)])


def test_a_source_is_scored_once_against_all_its_references():
    pairs = [Pair("a", "one two three four"), Pair("b", "w x y z"), Pair("a", "five six seven eight")]
    outputs = Outputs.group(pairs, ["five six seven eight", "w x y z", "five six seven eight"])
    assert (outputs.bleu().value, outputs.chrf().value) == pytest.approx((100, 100))
    assert outputs.bleu().signature.startswith("nrefs:var|case:mixed|eff:no|tok:13a")


def test_the_thesis_bleu_ignores_case_and_keeps_punctuation_on_its_word():
    def bleu(text):
        return Outputs(["s"], [text], [["a b c d e."]]).bleu(metrics.thesis_metric()).value

    assert bleu("A B C D E.") == pytest.approx(100)
    assert bleu("a b c d e!") == pytest.approx(100 * (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)


def test_accuracy_is_right_words_in_position_over_predicted_words():
    assert metrics.accuracy(["a b c", "d e"], ["A c b x", "d"]) == 2 / 5


def test_perplexity_and_forced_accuracy_are_per_token():
    forced = [Forced(3 * math.log(0.5), 3, 3), Forced(math.log(0.5), 1, 0)]
    assert (perplexity(forced), teacher_forced_accuracy(forced)) == pytest.approx((2, 0.75))


def test_the_oracle_picks_the_entry_nearest_a_reference():
    outputs = Outputs(["s"], ["x y"], [["a b c", "d e f"]])
    assert metrics.oracle(outputs, {"s": ["x y", "d e f", "a b x"]}).hypotheses == ["d e f"]


def test_bleu_by_length_scores_each_length_apart():
    outputs = Outputs(["a", "b", "c c c"], ["w x y z", "w x y z", "no"], [["w x y z"]] * 3)
    assert metrics.bleu_by_length(outputs) == [(1, pytest.approx(100)), (3, 0)]


def test_only_a_system_whose_sentences_vary_has_a_margin():
    assert bleu_margin(system(40).bleu()) == pytest.approx(0, abs=1e-4)
    half = system(20)
    theirs = BLEU().corpus_score(half.hypotheses, half.reference_streams(), n_bootstrap=1000)
    assert 5 < bleu_margin(half.bleu()) == pytest.approx(theirs._ci, abs=0.01)


def test_the_paired_bootstrap_tells_a_large_difference_from_a_small_one_and_from_none():
    large, small, none = paired_bootstrap(system(20), [system(35), system(21), system(20)])
    assert large < 0.01 < 0.05 < small < none == 1


def test_runs_on_different_test_sets_are_not_compared():
    with pytest.raises(UserError, match="different test sets"):
        paired_bootstrap(system(20), [Outputs.group(SENTENCES[:1], ["x"])])


def test_students_interval_for_five_seeds():
    interval = student_interval([1, 2, 3, 4, 5])
    assert (interval.mean, interval.margin) == pytest.approx((3, 2.776 * 0.5**0.5), abs=1e-3)
