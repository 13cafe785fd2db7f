import itertools
import math
import random

import numpy as np
import pytest
import torch
from sacrebleu.metrics import CHRF
from toys import CPU, MODELS, random_model

from metaphrase.models.interface import Model, State, Step
from metaphrase.search.beam import _top, beam_search
from metaphrase.search.forced import force
from metaphrase.search.minimum_risk import by_agreement, pairwise_chrf
from metaphrase.search.n_best import Translation, ranked
from metaphrase.search.settings import SearchSettings
from metaphrase.text.padding import padded
from metaphrase.text.tokenizer import END, START, UNKNOWN

A, B = END + 1, END + 2


class Table(Model):
    """The next token's probabilities depend on the last token alone."""

    def __init__(self, rows):
        super().__init__()
        self.table, self.batch_sizes = torch.zeros(B + 1, B + 1), []
        for previous, row in rows.items():
            for token, probability in row.items():
                self.table[previous, token] = probability

    def encode(self, source):
        return State()

    def predict(self, state, tokens):
        self.batch_sizes.append(len(tokens))
        return Step(self.table[tokens].log(), state)


def search(model, sources, limits, exact=True, **settings):
    return beam_search(model, padded(sources), limits, SearchSettings(exact=exact, **settings))


def random_sources(count, seed=0):
    generator = random.Random(seed)
    return [[*generator.choices(range(A, 12), k=generator.randint(1, 7)), END] for _ in range(count)]


GARDEN_PATH = {START: {A: 0.6, B: 0.4}, A: {A: 0.3, B: 0.3, END: 0.4}, B: {END: 1.0}, END: {END: 1.0}}


def test_greedy_takes_the_likeliest_token_and_a_beam_finds_the_likelier_sentence():
    assert search(Table(GARDEN_PATH), [[END]], [5], score="sum")[0] == [([A, END], pytest.approx(math.log(0.24)))]
    assert search(Table(GARDEN_PATH), [[END]], [5], score="sum", beam=2)[0][0] == (
        [B, END],
        pytest.approx(math.log(0.4)),
    )


def test_the_mean_score_prefers_a_longer_output_than_the_sum():
    table = Table({START: {A: 1.0}, A: {END: 0.55, B: 0.45}, B: {END: 1.0}})
    assert search(table, [[END]], [5], beam=2, score="sum")[0][0][0] == [A, END]
    assert search(table, [[END]], [5], beam=2, score="mean")[0][0] == ([A, B, END], pytest.approx(math.log(0.45) / 3))


def test_the_unknown_token_gives_way_to_the_best_known_word():
    table = Table({START: {UNKNOWN: 0.9, B: 0.1}, B: {END: 1.0}})
    assert search(table, [[END]], [5])[0][0][0] == [B, END]


def test_a_sentence_ends_at_its_own_limit_and_then_leaves_the_batch():
    endless = Table({START: {A: 1.0}, A: {A: 0.9, END: 0.1}})
    found = search(endless, [[END], [END]], [2, 4])
    assert [best[0][0] for best in found] == [[A, END], [A, A, A, END]]
    assert endless.batch_sizes == [2, 2, 1, 1]


def test_pruning_drops_a_hopeless_hypothesis_and_keeps_a_close_one():
    hopeless = Table({START: {A: 0.99, B: 0.01}, A: {END: 1.0}, B: {END: 1.0}})
    assert search(hopeless, [[END]], [5], exact=False, beam=2)[0][0].tokens == [A, END]
    assert hopeless.batch_sizes == [1, 1]
    assert search(Table(GARDEN_PATH), [[END]], [5], exact=False, beam=2)[0][0].tokens == [B, END]


@pytest.mark.parametrize("score", ["sum", "mean"])
@pytest.mark.parametrize("name", MODELS)
def test_a_beams_score_is_the_forced_score_of_its_output(name, score):
    model, sources = random_model(name), random_sources(6)
    for source, found in zip(sources, search(model, sources, [3, 9, 5, 8, 4, 7], beam=4, score=score), strict=True):
        forced = force(model, [source] * 4, [ids for ids, _ in found], CPU.device)
        expected = [each.log_probability / (each.tokens if score == "mean" else 1) for each in forced]
        assert [value for _, value in found] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("score", ["sum", "mean"])
@pytest.mark.parametrize("name", MODELS)
def test_a_wide_beam_equals_exhaustive_search(name, score):
    model, source = random_model(name, tokens=7), [A, B, END]
    outputs = [[*words, END] for length in (1, 2, 3, 4) for words in itertools.product(range(A, 7), repeat=length)]
    forced = force(model, [source] * len(outputs), outputs, CPU.device)
    scores = [each.log_probability / (each.tokens if score == "mean" else 1) for each in forced]
    exhaustive = sorted(zip(scores, outputs, strict=True), reverse=True)
    [found] = search(model, [source], [5], beam=len(outputs), score=score)
    assert [ids for ids, _ in found[:10]] == [ids for _, ids in exhaustive[:10]]
    assert sorted(ids for ids, _ in found) == sorted(outputs)


@pytest.mark.parametrize(("beam", "exact"), [(1, True), (3, True), (4, False)])
@pytest.mark.parametrize("name", MODELS)
def test_neither_padding_nor_neighbours_change_a_result(name, beam, exact):
    model, sources = random_model(name), random_sources(12, seed=beam)
    limits = [len(source) + 3 for source in sources]
    for source, limit, together in zip(sources, limits, search(model, sources, limits, exact, beam=beam), strict=True):
        [alone] = search(model, [source], [limit], exact, beam=beam)
        assert together == [(ids, pytest.approx(score, abs=1e-4)) for ids, score in alone]


@pytest.mark.parametrize("size", [10, 1280, 5003])
def test_selection_by_blocks_equals_topk(size):
    values = torch.randn(50, size, generator=torch.Generator().manual_seed(size))
    values[0, -1] = values[1, :5] = 9 + torch.rand(())
    best, columns = _top(values, 5)
    assert torch.equal(best, values.topk(5).values)
    assert torch.equal(values.gather(1, columns), best)


def test_samples_follow_the_models_probabilities_and_carry_its_scores():
    torch.manual_seed(0)
    [found] = search(Table(GARDEN_PATH), [[END]], [9], beam=1000, temperature=1, score="sum")
    assert len(found) == 1000
    assert found.count(([B, END], pytest.approx(math.log(0.4)))) == pytest.approx(400, abs=50)


def test_pairwise_chrf_is_sacrebleus():
    texts = ["Πάμε σπίτι.", "Πάμε στο σπίτι μας.", "αβ", "ααα ααα"]
    expected = [[CHRF().sentence_score(ours, [theirs]).score / 100 for theirs in texts] for ours in texts]
    np.testing.assert_allclose(pairwise_chrf(texts), expected, atol=1e-6)


def test_minimum_risk_prefers_what_the_others_agree_on_to_a_lone_favourite():
    candidates = [Translation(text, 0) for text in ("xyz", "the cat sat", "the cat sits", "a cat sat")]
    assert ranked(by_agreement(candidates, np.array([0.31, 0.23, 0.23, 0.23])))[0].text == "the cat sat"
