"""More pairs from the same pairs: a source word gives way to a synonym, and the target stays."""

import random
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from metaphrase.corpus.pairs import Pair, normalise
from metaphrase.text.placeholders import WORD

Synonyms = Mapping[str, Sequence[str]]
LEAST_COSINE = 0.75


def listed_synonyms(lines: Iterable[str]) -> Synonyms:
    """Each line is a group of words that can stand for each other."""
    synonyms: dict[str, list[str]] = {}
    for line in lines:
        group = [word for field in re.split(r"[\t,;]", line) if (word := normalise(field).strip('"').lower())]
        for word in group if len(set(group)) > 1 else ():
            synonyms.setdefault(word, []).extend(other for other in group if other != word)
    return synonyms


def nearest_words(vectors: Mapping[str, np.ndarray]) -> Synonyms:
    """Words that are each other's nearest, and near. Vectors put opposites close too, so a list is safer."""
    words, table = list(vectors), np.stack(list(vectors.values()))
    table = table / np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-9)
    nearest = []
    for start in range(0, len(words), 1000):
        cosines = table[start : start + 1000] @ table.T
        np.fill_diagonal(cosines[:, start:], -1)
        nearest += cosines.argmax(1).tolist()
    return {
        words[index]: [words[other]]
        for index, other in enumerate(nearest)
        if nearest[other] == index != other and table[index] @ table[other] >= LEAST_COSINE
    }


def with_synonyms(pairs: Sequence[Pair], synonyms: Synonyms, count: int, seed: int) -> list[Pair]:
    """Up to `count` new pairs, each from another pair, with one word replaced."""
    generator, made = random.Random(seed), []
    for pair in generator.sample(pairs, len(pairs)):
        if places := [found for found in WORD.finditer(pair.source) if found[0].lower() in synonyms]:
            found = generator.choice(places)
            word = generator.choice(synonyms[found[0].lower()])
            word = word[0].title() + word[1:] if found[0][0].isupper() else word
            made.append(pair._replace(source=pair.source[: found.start()] + word + pair.source[found.end() :]))
    return made[:count]
