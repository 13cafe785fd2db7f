import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metaphrase.corpus.pairs import Pair, normalise
from metaphrase.text.segments import segments
from metaphrase.text.settings import TextSettings
from metaphrase.text.tokenizer import END, UNKNOWN
from metaphrase.text.tokenizers import Tokenizers

PAIRS = [
    Pair("I saw Tom.", "Είδα τον Τομ."),
    Pair("Is Tom here?", "Ο Τομ είναι εδώ;"),
    Pair("The EU, he said.", "Η ΕΕ, είπε."),
]
TEXT = st.text(st.one_of(st.sampled_from("aAβΒσςΣΐİßǆ1 .,!?'’-«»€\u200cمی中<s>"), st.characters(codec="utf-8")))


def learn(pairs=PAIRS, **options):
    return Tokenizers.learn(pairs, TextSettings(**options))


def test_a_word_is_one_token_wherever_it_stands():
    target = learn().target
    assert [token.strip() for token in target.split("Είναι ο Τομ; «Τομ!»")] == [
        "είναι",
        "ο",
        "τομ",
        ";",
        "«",
        "τομ",
        "!",
        "»",
    ]


@pytest.mark.parametrize("tokens", ["words", "thesis_words"])
def test_lower_case_tokens_decode_to_cased_and_punctuated_text(tokens):
    target = learn(tokens=tokens).target
    assert all(token == token.lower() for token in target.tokens)
    assert [target.decode(ids) for ids in target.encode(pair.target for pair in PAIRS)] == [p.target for p in PAIRS]


def test_the_thesis_words_keep_their_punctuation_and_a_final_sigma():
    assert learn(tokens="thesis_words").target.split("Ο ΔΡΟΜΟΣ, Τομ;") == ["ο", "δρομος,", "τομ;"]


def test_the_persian_non_joiner_stays_inside_its_word():
    assert learn().target.split("می\u200cروم.")[0] == "می\u200cروم"


@pytest.mark.parametrize("tokens", ["words", "characters"])
@settings(derandomize=True, max_examples=300, deadline=None)
@given(sentences=st.lists(TEXT.map(normalise), min_size=1, max_size=3))
def test_any_training_sentence_survives_the_round_trip(tokens, sentences):
    target = learn([*PAIRS, *(Pair("x", sentence) for sentence in sentences)], tokens=tokens).target
    assert [target.decode(ids) for ids in target.encode(sentences)] == sentences


def test_unseen_words_are_unknown_and_the_source_ignores_case():
    source = learn().source
    assert source.encode(["TOM zebra"]) == [[source.ids["tom"], UNKNOWN, END]]


def test_tokenisers_are_the_same_after_saving(tmp_path):
    learn().save(tmp_path)
    assert Tokenizers.load(tmp_path) == learn()


def test_a_long_line_is_cut_at_sentences_then_clauses_then_spaces():
    line = "Go on. I came, I saw it. a b c d e f"
    assert segments(line, lambda text: len(text.split()) <= 3) == ["Go on.", "I came,", "I saw it.", "a b c", "d e f"]
    assert segments(line, lambda text: True) == [line]
