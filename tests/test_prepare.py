import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metaphrase.corpus.pairs import Pair
from metaphrase.corpus.prepare import prepare, read_part, write_part
from metaphrase.corpus.settings import DataSettings
from metaphrase.corpus.split import grouped_split, seen_in_training, sentence_key
from metaphrase.errors import UserError

TWICE = [Pair(f"Sentence {n}.", f"Πρόταση {n}{mark}") for n in range(200) for mark in ".!"]
HELD_OUT = {"valid": [Pair("Valid one.", "Ένα.")], "test": [Pair("Test one.", "Δύο.")]}


def data(**options):
    return DataSettings(train="corpus", **options)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("aAb .!", max_size=4), max_size=60))
def test_the_grouped_split_loses_no_pair_and_puts_no_sentence_on_two_sides(sources):
    pairs = [Pair(source, str(number)) for number, source in enumerate(sources)]
    parts = grouped_split(pairs, ("valid", "test")).values()
    keys = [{sentence_key(pair.source) for pair in part} for part in parts]
    assert sorted(pair for part in parts for pair in part) == sorted(pairs)
    assert sum(map(len, keys)) == len(set().union(*keys))


def test_english_decides_the_side_in_either_direction():
    forward, _ = prepare({"train": TWICE}, data())
    backward, _ = prepare({"train": [Pair(b, a) for a, b, _ in TWICE]}, data(source="el", target="en"))
    assert [pair.source for pair in forward["test"]] == [pair.target for pair in backward["test"]]


def test_the_random_split_is_80_to_20_and_leaks():
    parts, _ = prepare({"train": TWICE}, data(split="random"))
    assert [len(part) for part in parts.values()] == [320, 0, 80]
    assert sum(seen_in_training(parts["test"], parts["train"])) > 40


def test_every_dropped_pair_is_counted_under_its_reason():
    good = Pair("Good.", "Καλό.")
    train = [good, good, Pair("a b c d", "α"), Pair("OK", "OK"), Pair("Hi.", "α" * 99), Pair("TEST ONE!", "Δύο!")]
    parts, dropped = prepare({"train": train, **HELD_OUT}, data(max_source_words=3))
    assert parts["train"] == [good]
    assert dropped == dict.fromkeys(
        ["repeat", "too long", "untranslated", "extreme length ratio", "source is held out"], 1
    )


def test_limits_never_touch_the_test_part():
    whole, _ = prepare({"train": [*TWICE, Pair("a", "α")]}, data())
    cut, _ = prepare({"train": [*TWICE, Pair("a", "α")]}, data(max_pairs=10))
    assert (len(cut["train"]), cut["test"]) == (10, whole["test"])
    short, _ = prepare({"train": [Pair("a", "α")], **HELD_OUT}, data(max_source_words=1))
    assert short["test"] == HELD_OUT["test"]


def test_a_smaller_test_part_keeps_every_reference_of_its_sources():
    parts, _ = prepare({"train": TWICE}, data(max_test_sources=8))
    assert [(len({pair.source for pair in parts[part]}), len(parts[part])) for part in ("valid", "test")] == [
        (2, 4),
        (8, 16),
    ]


def test_a_corpus_too_small_to_split_is_refused():
    with pytest.raises(UserError, match="too small"):
        prepare({"train": TWICE[:2]}, data())


def test_a_part_reads_back_as_written(tmp_path):
    pairs = [Pair('"Quoted', "=Τύπος", "files")]
    write_part(tmp_path, "test", pairs)
    assert read_part(tmp_path, "test") == pairs
