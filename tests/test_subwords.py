import pytest
from hypothesis import given, settings
from test_text import PAIRS, TEXT
from toys import COUNTING, CPU, train_toy

from metaphrase.corpus.pairs import Pair, normalise
from metaphrase.search.settings import SearchSettings
from metaphrase.text.placeholders import PLACEHOLDERS, mask
from metaphrase.text.settings import TextSettings
from metaphrase.text.tokenizer import UNKNOWN
from metaphrase.text.tokenizers import Tokenizers
from metaphrase.translator import Translator

SUBWORDS = Tokenizers.learn(PAIRS * 3, TextSettings("subwords", 5000))
FIRST, SECOND = PLACEHOLDERS[:2]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(TEXT.map(normalise))
def test_any_text_survives_the_round_trip_though_training_never_saw_it(sentence):
    [ids] = SUBWORDS.target.encode([f"{sentence} ▁".strip()])
    assert UNKNOWN not in ids
    assert SUBWORDS.target.decode(ids) == f"{sentence} ▁".strip()


def test_a_first_word_is_the_same_token_as_anywhere_and_a_name_keeps_its_capital():
    assert SUBWORDS.target.split("Είναι εδώ. Τομ είναι") == ["▁είναι", "▁εδώ", ".", "▁Τομ", "▁είναι"]


def test_a_vocabulary_larger_than_the_corpus_can_fill_shrinks_and_saves(tmp_path):
    SUBWORDS.save(tmp_path)
    assert Tokenizers.load(tmp_path) == SUBWORDS
    assert len(SUBWORDS.target) < 500


@pytest.mark.parametrize(
    "item",
    ["4,512.07", "14:35", "B-52", "€30", "15%", "Zoltan", "a.b@example.org", "https://example.org/a?b=1", "who.int"],
)
def test_numbers_addresses_and_unseen_names_are_masked(item):
    masked = mask(f"Ask Tom for {item}.", {"ask", "tom"})
    assert (masked.text, masked.items) == (f"Ask Tom for {FIRST}.", (item,))


def test_items_go_back_in_the_models_order_and_none_is_lost_or_made_up():
    masked = mask("from 1 to 2", ())
    assert masked.restore(f"ως {SECOND} από {FIRST}.") == "ως 2 από 1."
    assert masked.restore(f"από {FIRST} {PLACEHOLDERS[3]}.") == "από 1 2."
    many = mask("1 2 3 4 5 6", ())
    assert many.restore(many.text) == "1 2 3 4 5 6"


@pytest.mark.parametrize(
    "model",
    [{"architecture": "transformer", "feed_forward": 64, "layers": 2}, {"embedding": 32, "copy_gate": True}],
    ids=["transformer", "attn"],
)
def test_a_tuned_model_counts_and_carries_an_unseen_number_through(model, tmp_path):
    options = {"optimizer": "muon", "learning_rate": 0.01, "schedule": "linear", "label_smoothing": 0.1}
    text, model = {"tokens": "subwords"}, model | {"tie_embeddings": True, "dropout": 0.05}
    pairs = COUNTING  # with no digits, so that copying is learnt from aligned words alone
    trained, _ = train_toy(pairs, text=text, model=model, batch_tokens=150, epochs=100, consistency=1, **options)
    trained.save(tmp_path / "model")
    for translator in (Translator(trained, SearchSettings(3), CPU), Translator.load(tmp_path / "model")):
        assert translator.translate(["Two four one.", "Three 1,234 one."]) == ["Δύο τέσσερα ένα.", "Τρία 1,234 ένα."]
    assert translator.force([Pair("Two.", "Δύο.")])[0].first_choices == 3
