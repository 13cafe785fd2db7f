"""Word vectors for a vocabulary: from a file, or trained on the corpus by word2vec."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from metaphrase.text.settings import VectorSettings
from metaphrase.text.tokenizer import END, Tokenizer
from metaphrase.text.vector_files import read_vectors

# The root mean square of a vector's numbers: about GloVe's.
VECTOR_SCALE = 0.6


@dataclass(frozen=True)
class Coverage:
    vocabulary: float
    running_text: float


def vectors_from_file(path: Path, tokenizer: Tokenizer, size: int) -> np.ndarray:
    """[vocabulary, size], with NaN in the rows of tokens that have no vector."""
    words = [tokenizer.word(token).lower() for token in tokenizer.tokens[END + 1 :]]
    return _table(read_vectors(path, set(words), size), words, size)


def vectors_from_corpus(
    sentences: Sequence[str], tokenizer: Tokenizer, size: int, settings: VectorSettings
) -> np.ndarray:
    from gensim.models import Word2Vec

    # Several workers would make the result depend on their timing.
    trained = Word2Vec(
        [tokenizer.split(sentence) for sentence in sentences],
        vector_size=size,
        sg=int(settings.algorithm == "skipgram"),
        window=settings.window,
        epochs=settings.epochs,
        min_count=1,
        workers=1,
        seed=1,
    ).wv
    vectors = dict(zip(trained.index_to_key, _whitened(trained.vectors, size), strict=True))
    return _table(vectors, tokenizer.tokens[END + 1 :], size)


def vectors_from_encoder(folder: Path, sentences: Sequence[str], tokenizer: Tokenizer, size: int) -> np.ndarray:
    from metaphrase.text.contextual import contextual_vectors

    states = contextual_vectors(folder, sentences, tokenizer)
    vectors = dict(zip(states, _whitened(np.stack(list(states.values())), size), strict=True))
    return _table(vectors, tokenizer.tokens[END + 1 :], size)


def _whitened(vectors: np.ndarray, size: int) -> np.ndarray:
    """Spread evenly over `size` directions. On a small corpus word2vec leaves the rare words almost parallel."""
    left, _, right = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    spread = left[:, :size] if vectors.shape[1] > size else left @ right
    spread = np.pad(spread, ((0, 0), (0, size - spread.shape[1])))
    return spread * (VECTOR_SCALE / np.sqrt(np.square(spread).mean(1, keepdims=True)))


def coverage(table: np.ndarray, sentences: Sequence[str], tokenizer: Tokenizer) -> Coverage:
    has_vector = ~np.isnan(table[:, 0])
    running = np.array([token for ids in tokenizer.encode(sentences) for token in ids[:-1]])
    return Coverage(float(has_vector[END + 1 :].mean()), float(has_vector[running].mean()))


def _table(vectors: dict[str, np.ndarray], words: Sequence[str], size: int) -> np.ndarray:
    missing = np.full(size, np.nan, dtype=np.float32)
    return np.stack([missing] * (END + 1) + [vectors.get(word, missing) for word in words])
