"""Synonyms and transfer."""

import numpy as np
import pytest
import torch
from toys import COUNTING, train_toy

from metaphrase.corpus.pairs import Pair
from metaphrase.errors import UserError
from metaphrase.text.synonyms import listed_synonyms, nearest_words, with_synonyms
from metaphrase.training.transfer import start_from_parent


def test_a_synonym_takes_a_source_words_place_and_its_capital():
    pairs = [Pair("Big dogs.", "Μεγάλα σκυλιά."), Pair("Bigger cats.", "Γάτες.")]
    assert with_synonyms(pairs, listed_synonyms(["big, Large", "", "alone"]), 5, 1) == [
        Pair("Large dogs.", "Μεγάλα σκυλιά.")
    ]


def test_vectors_give_only_words_that_are_near_and_each_others_nearest():
    vectors = {"big": [1, 0.1, 0], "large": [1, 0, 0], "tall": [1, 0.5, 0], "cat": [0, 0, 1]}
    assert nearest_words({word: np.array(each) for word, each in vectors.items()}) == {
        "big": ["large"],
        "large": ["big"],
    }


def test_a_child_takes_its_parents_layers_and_the_rows_of_shared_tokens():
    parent, _ = train_toy([Pair("four five", "vier fünf")], epochs=1)
    child, _ = train_toy(COUNTING, epochs=1)
    ours, theirs = child.as_one(), parent.as_one()
    start_from_parent(ours, child.tokenizers, theirs, parent.tokenizers)
    assert torch.equal(ours.encoder[0].rnn.weight_hh_l0, theirs.encoder[0].rnn.weight_hh_l0)
    rows = [each.as_one().source_embedding.weight[each.tokenizers.source.ids["four"]] for each in (child, parent)]
    assert torch.equal(*rows)


def test_a_parent_of_another_shape_is_refused():
    parent, child = (train_toy(model={"units": units}, epochs=1)[0] for units in (8, 16))
    with pytest.raises(UserError, match="another shape"):
        start_from_parent(child.as_one(), child.tokenizers, parent.as_one(), parent.tokenizers)
