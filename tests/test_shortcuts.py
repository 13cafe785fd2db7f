"""The fast paths against the plain ones: int8, a batch to each thread, and bf16."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from toys import COUNTING, CPU, NETWORKS, random_model, train_toy

from metaphrase import SearchSettings, Translator, translator
from metaphrase.hardware import Hardware
from metaphrase.models import int8
from metaphrase.search.beam import Hypothesis
from metaphrase.text.placeholders import Masked
from metaphrase.text.tokenizer import END
from metaphrase.training.batches import Examples
from metaphrase.training.settings import TrainSettings
from metaphrase.training.update import Update
from metaphrase.training.variation import Variation

SOURCES = [pair.source for pair in COUNTING]


@pytest.fixture
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    assert torch.get_num_threads() == 2
    torch.set_num_threads(before)


@pytest.mark.parametrize("name", ["attn", "fed additive", "stacked reversed gru", "transformer"])
def test_the_default_search_agrees_with_the_exact_one_alone_and_in_batches(name, monkeypatch, request):
    monkeypatch.setattr(int8, "FEWEST_WEIGHTS", 0)
    monkeypatch.setitem(translator.BATCH_TOKENS, "cpu", 60)
    trained, _ = train_toy(model=NETWORKS[name])
    request.getfixturevalue("two_threads")
    fast = Translator(trained, SearchSettings(3), Hardware.choose("cpu"))
    together = fast.translate(SOURCES)
    assert together == [fast.translate([each])[0] for each in SOURCES]
    assert np.mean(np.array(together) == fast.translate(SOURCES, SearchSettings(3, exact=True))) > 0.9


@pytest.mark.parametrize("name", NETWORKS)
def test_a_step_and_a_search_in_bf16_are_close_to_fp32s(name):
    examples = Examples([[4, 5, END]] * 39 + [[6, END]], [[7, 8, 9, END]] + [[5, END]] * 39)

    def loss(hardware):
        update = Update(random_model(name).train(), TrainSettings(optimizer="muon"), hardware)
        return float(update(examples, np.arange(40), 0.01, (1,)))

    bf16 = Hardware.choose("cpu", "bf16")
    assert loss(bf16) == pytest.approx(loss(CPU), rel=0.03)
    trained, _ = train_toy(model=NETWORKS[name], epochs=1)
    scores = [Translator(trained, SearchSettings(2), each).n_best(SOURCES[:9])[0][0].score for each in (CPU, bf16)]
    assert scores[1] == pytest.approx(scores[0], abs=0.1)


def test_two_token_sequences_that_spell_one_text_are_one_entry():
    trained, _ = train_toy(text={"tokens": "subwords"}, epochs=1)
    spellings = [[*map(trained.tokenizers.target.ids.get, tokens), END] for tokens in (["▁ένα"], "▁ένα")]
    found = [Hypothesis(ids, -place) for place, ids in enumerate(spellings)]
    listed = Translator(trained, SearchSettings(), CPU)._chosen(Masked("One"), found, SearchSettings(n_best=2))
    assert [(each.text, each.score) for each in listed] == [("Ένα", 0)]


def test_a_shortlist_leaves_out_the_source_languages_pieces_and_changes_no_translation(tmp_path):
    trained, _ = train_toy(text={"tokens": "subwords"})
    shortlist = Variation(COUNTING, trained.tokenizers, TrainSettings(), 1).target_tokens()
    listed = {trained.tokenizers.target.tokens[each] for each in shortlist}
    assert {"▁ένα", "o", "</s>"} <= listed and "▁one" not in listed
    replace(trained, shortlist=shortlist).save(tmp_path / "model")
    for folders in ([tmp_path / "model"], [tmp_path / "model"] * 2):
        narrowed = Translator.load(*folders)
        assert narrowed.translate(SOURCES) == narrowed.translate(SOURCES, SearchSettings(exact=True))
