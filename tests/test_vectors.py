import gzip
import tracemalloc

import numpy as np
import pytest
from gensim.models import KeyedVectors
from toys import COUNTING

from metaphrase.corpus.pairs import Pair
from metaphrase.errors import UserError
from metaphrase.text.settings import TextSettings, VectorSettings
from metaphrase.text.tokenizers import Tokenizers
from metaphrase.text.vector_files import read_vectors
from metaphrase.text.vectors import Coverage, coverage, vectors_from_corpus, vectors_from_file

GLOVE = "the 1 2 3\nγάτα 4 5 6.5\ndog 7 8 9\n"
WANTED = {"the": [1, 2, 3], "γάτα": [4, 5, 6.5]}


def read(path, words=WANTED, size=3):
    return {word: vector.tolist() for word, vector in read_vectors(path, words, size).items()}


@pytest.mark.parametrize(
    "content",
    [
        GLOVE.encode(),
        f"3 3\n{GLOVE}".replace("\n", " \n").encode(),
        f"\ufeff{GLOVE}\n".replace("\n", "\r\n").encode(),
        GLOVE.replace(" ", "\t").encode(),
        GLOVE.replace("ά", "α\u0301").encode(),
        f"{GLOVE}the end 0 0 0\n".encode(),
        gzip.compress(GLOVE.encode()),
    ],
    ids=["glove", "word2vec text", "windows", "tabs", "decomposed", "entry with a space", "gzip"],
)
def test_a_text_file_gives_the_wanted_words_alone(tmp_path, content):
    (tmp_path / "vectors").write_bytes(content)
    assert read(tmp_path / "vectors") == WANTED


def test_a_binary_file_from_gensim_is_read_and_a_cut_one_refused(tmp_path):
    saved, path = KeyedVectors(3), tmp_path / "model.bin"
    saved.add_vectors(["dog", *WANTED], [[7, 8, 9], *WANTED.values()])
    saved.save_word2vec_format(path, binary=True)
    assert read(path) == WANTED
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(UserError, match="ends before its 3 entries"):
        read(path)


def test_the_exact_spelling_wins_over_another_case(tmp_path):
    (tmp_path / "v").write_text("The 1 1\nthe 2 2\nTHE 3 3\nTom 4 4\nTOM 5 5\n")
    assert read(tmp_path / "v", {"the", "tom"}, 2) == {"the": [2, 2], "tom": [4, 4]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("the 1 2\n", "size 2, and the model's are 3"),
        ("<html>Not found</html>", "first line"),
        ("", "first line"),
        ("dog 1 2 3\nthe 1 2", "3 finite numbers"),
        ("the 1 nan 3\n", "3 finite numbers"),
        ("5 3\nthe 1 2 3\n", "ends before its 5 entries"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "v").write_text(content)
    with pytest.raises(UserError, match=cause):
        read(tmp_path / "v")


def test_memory_does_not_grow_with_the_file(tmp_path):
    (tmp_path / "v").write_text("".join(f"w{n} {'0.5 ' * 100}\n" for n in range(20_000)))
    tracemalloc.start()
    assert list(read(tmp_path / "v", {"w19999"}, 100)) == ["w19999"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / "v").stat().st_size / 10


def test_coverage_counts_the_vocabulary_and_the_running_text(tmp_path):
    (tmp_path / "v").write_text(GLOVE, encoding="utf-8")
    sentences = ["Γάτα, γάτα. Γάτα τρώει"]
    target = Tokenizers.learn([Pair("x", sentences[0])], TextSettings("thesis_words")).target
    table = vectors_from_file(tmp_path / "v", target, 3)
    assert table[target.ids["γάτα,"]].tolist() == WANTED["γάτα"]
    assert coverage(table, sentences, target) == Coverage(0.75, 0.75)


def test_word2vec_is_repeatable_and_its_two_algorithms_differ():
    sentences, source = [pair.source for pair in COUNTING], Tokenizers.learn(COUNTING, TextSettings()).source
    first, again, cbow = (
        vectors_from_corpus(sentences, source, 8, VectorSettings(algorithm=algorithm))[4:]
        for algorithm in ("skipgram", "skipgram", "cbow")
    )
    assert np.array_equal(first, again)
    assert not np.allclose(first, cbow)
