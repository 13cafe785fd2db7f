"""Word alignment, and the two things made from it: hints and swapped words."""

import itertools

import pytest

from metaphrase.corpus.pairs import Pair
from metaphrase.text import alignment
from metaphrase.text.alignment import align
from metaphrase.text.glossary import HINT, build_glossary, count_translations, held_out_hints, with_hints
from metaphrase.text.placeholders import PLACEHOLDERS
from metaphrase.text.settings import TextSettings
from metaphrase.text.tokenizers import Tokenizers
from metaphrase.training.settings import TrainSettings
from metaphrase.training.variation import Variation

COLOURS = {"red": "rouge", "green": "vert", "black": "noir"}
THINGS = {"book": "livre", "glass": "verre", "tree": "arbre"}
PAIRS = [
    *(Pair(f"a {a} {b}.", f"un {THINGS[b]} {COLOURS[a]}.") for a, b in itertools.product(COLOURS, THINGS)),
    Pair("a red pencil.", "un crayon rouge."),
]
SUBWORDS = Tokenizers.learn(PAIRS, TextSettings("subwords", 200))


def glossary_of(pairs, most_occurrences):
    aligned = align(pairs)
    return build_glossary(aligned, count_translations(aligned), most_occurrences)


def linked(pair):
    return {pair.source[ours]: pair.target[theirs] for ours, theirs in pair.links}


@pytest.mark.parametrize("cells", [1000, 300])
def test_words_are_linked_across_a_change_of_order_also_one_seen_once(cells, monkeypatch):
    monkeypatch.setattr(alignment, "MOST_CELLS", cells)
    *_, pencil, wordless = align([*PAIRS[:-1] * 5, PAIRS[-1], Pair("?", "quoi")])
    assert linked(pencil) == {"a": "un", "red": "rouge", "pencil": "crayon"}
    assert wordless.links == []


def test_a_rare_word_is_hinted_a_common_one_is_not_and_an_unseen_form_takes_its_stems_hint():
    glossary = glossary_of(PAIRS, most_occurrences=3)
    assert (
        with_hints("A red book, pencils, 3 cats", glossary) == f"A red book{HINT} livre, pencils{HINT} crayon, 3 cats"
    )


def test_a_held_out_hint_comes_from_other_sources_only():
    aligned = align([*PAIRS, Pair("A red pencil!", "un crayon rouge!")])
    hints = held_out_hints(aligned, counts := count_translations(aligned), build_glossary(aligned, counts, 3))
    assert (hints[0], hints[-1]) == ({5: f"{HINT} livre"}, {5: ""})


def test_a_swap_changes_both_sides_alike_and_each_epoch_can_be_drawn_again():
    varied = Variation(PAIRS * 3, SUBWORDS, TrainSettings(word_swap=0.8), seed=1)
    assert varied.for_epoch(0).targets == varied.for_epoch(0).targets != varied.for_epoch(1).targets
    drawn, words = varied.for_epoch(0), COLOURS | THINGS | {"pencil": "crayon"} | {each: each for each in PLACEHOLDERS}
    for source, target in zip(drawn.sources, drawn.targets, strict=True):
        _, colour, thing = SUBWORDS.source.decode(source).removesuffix(".").split(" ")
        assert SUBWORDS.target.decode(target) == f"un {words[thing]} {words[colour]}."


def test_the_glossary_is_saved_with_the_tokeniser_and_reaches_no_output(tmp_path):
    Variation(PAIRS, SUBWORDS, TrainSettings(hints=3), seed=1).tokenizers.save(tmp_path)
    loaded = Tokenizers.load(tmp_path)
    assert loaded.source.split("a pencil") == ["▁a", "▁pencil", HINT, "▁crayon"]
    assert loaded.target.join(["▁livre", HINT, "▁crayon"]) == "Livre crayon"


def test_words_with_vowel_signs_get_hints_and_clauses_without_spaces_give_none():
    hindi, chinese = (
        [Pair("किताब", "book"), Pair("पानी", "water")] * 2,
        [Pair("Run", "你快跑吧"), Pair("Sit", "请坐下")] * 2,
    )
    assert with_hints("किताब", glossary_of(hindi, 9)) == f"किताब{HINT} book"
    assert glossary_of(chinese, 9) == {}


def test_made_up_pairs_leave_the_glossary_alone_so_that_members_of_an_ensemble_agree():
    plain, more = (
        Variation(PAIRS, SUBWORDS, TrainSettings(hints=3), 1, extra) for extra in ([], [Pair("a cat", "un chat")])
    )
    assert more.tokenizers == plain.tokenizers
    assert len(more.for_epoch(0)) == len(PAIRS) + 1


def test_a_name_is_linked_to_the_name_and_not_to_its_article():
    verbs = {"runs": "τρέχει", "eats": "τρώει", "sleeps": "κοιμάται"}
    pairs = [Pair(f"Tom {ours}", f"Ο Τομ {theirs}") for ours, theirs in verbs.items()] * 3
    assert linked(align([*pairs, Pair("Where is Tom", "Πού είναι ο Τομ")])[0]) == {"Tom": "Τομ", "runs": "τρέχει"}
