"""Which words of a pair translate each other: IBM Model 1 in both directions, trained to agree (Liang et al., 2006)."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import regex

from metaphrase.corpus.pairs import Pair
from metaphrase.text.words import UNSPACED

WORDS = regex.compile(r"(\w+(?:['’]\w+)?)")
_NO_WORD = regex.compile(rf"[\d_{UNSPACED}]")
# Words count as one when they begin alike, which pools the forms of a rare word.
STEM_LETTERS = 5
ITERATIONS = 6
# How strongly a word is drawn to the same relative place on the other side, and to no word at all.
DIAGONAL = 2.0
UNALIGNED = 0.02
# Or a name is linked to the article that always stands before its translation.
NAME_TO_OTHER = 0.4
LEAST_POSTERIOR = 0.5
# A large corpus is aligned in parts of this many cells, each of which takes about 100 bytes.
MOST_CELLS = 6_000_000

Sentences = Sequence[Sequence[str]]


@dataclass(frozen=True, slots=True)
class AlignedPair:
    """Each side is cut into pieces that join to its text; those at odd places are its words."""

    source: list[str]
    target: list[str]
    links: list[tuple[int, int]]  # confident ones, as places among the pieces. No word has two

    @classmethod
    def unlinked(cls, pair: Pair) -> "AlignedPair":
        source, target = (list(map(sys.intern, WORDS.split(side))) for side in pair[:2])
        return cls(source, target, [])


def is_plain(word: str) -> bool:
    """Not a number, a contraction, or a whole clause of a script that has no spaces."""
    return not (_NO_WORD.search(word) or "'" in word or "’" in word)


def names_in(sentences: Sentences) -> set[str]:
    return mostly_capitalised(word for words in sentences for word in words[1:] if len(word) > 1)


def mostly_capitalised(words: Iterable[str]) -> set[str]:
    """Given the words that stand inside sentences, these are the names."""
    inside = Counter(words)
    return {word for word, count in inside.items() if count > inside[word.lower()]}


def count_source_words(pairs: Sequence[AlignedPair]) -> Counter[str]:
    return Counter(word.lower() for pair in pairs for word in pair.source[1::2])


def align(pairs: Sequence[Pair]) -> list[AlignedPair]:
    aligned = list(map(AlignedPair.unlinked, pairs))
    usable = [each for each in aligned if len(each.source) > 1 < len(each.target)]
    parts = -(-sum(len(each.source) * len(each.target) // 4 for each in usable) // MOST_CELLS)
    for part in (usable[first::parts] for first in range(parts)):
        for number, source, target in _links(
            [each.source[1::2] for each in part], [each.target[1::2] for each in part]
        ):
            pair, ours, theirs = part[number], 2 * source + 1, 2 * target + 1
            if is_plain(pair.source[ours]) and not _NO_WORD.search(pair.target[theirs]):
                pair.links.append((ours, theirs))
    return aligned


def _links(sources: Sentences, targets: Sentences) -> list[list[int]]:
    """Rows of a pair's number and two word positions."""
    widths = np.array([[len(words) for words in side] for side in (sources, targets)])
    # One cell for each source word with each target word of its pair.
    cells = widths[0] * widths[1]
    pair = np.repeat(np.arange(len(cells)), cells)
    places = np.stack(np.divmod(np.arange(len(pair)) - (cells.cumsum() - cells)[pair], widths[1][pair]))
    words = (widths.cumsum(1) - widths)[:, pair] + places
    stems = [_stems(side)[own] for side, own in zip((sources, targets), words, strict=True)]
    _, entry = np.unique(stems[0] << 32 | stems[1], return_inverse=True)
    nearness = np.exp(-DIAGONAL * np.abs(np.subtract(*(places + 0.5) / widths[:, pair])))
    is_name = [_is_name(side)[own] for side, own in zip((sources, targets), words, strict=True)]
    nearness[is_name[0] & ~is_name[1]] *= NAME_TO_OTHER

    posteriors = np.ones(len(pair))
    for iteration in range(ITERATIONS):
        counts, both = np.bincount(entry, posteriors)[entry], []
        for given, explained in ((0, 1), (1, 0)):
            likelihood = nearness * counts / (np.bincount(stems[given], posteriors) + 1)[stems[given]]
            total = np.bincount(words[explained], likelihood) + UNALIGNED * iteration / ITERATIONS
            both.append(likelihood / total[words[explained]])
        posteriors = np.sqrt(both[0] * both[1])
    return np.vstack([pair, places]).T[np.minimum(*both) > LEAST_POSTERIOR].tolist()


def _is_name(sentences: Sentences) -> np.ndarray:
    names = names_in(sentences)
    return np.array([word in names for words in sentences for word in words])


def _stems(sentences: Sentences) -> np.ndarray:
    ids: dict[str, int] = defaultdict(count().__next__)
    return np.array([ids[word[:STEM_LETTERS].lower()] for words in sentences for word in words], dtype=np.int64)
