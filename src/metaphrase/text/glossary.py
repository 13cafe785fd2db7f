"""Hints: a rare source word is followed by its usual translation, which a model learns to copy and inflect."""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from metaphrase.corpus.split import sentence_key
from metaphrase.text.alignment import WORDS, AlignedPair, count_source_words, is_plain

# Whitespace, which normalised text cannot hold.
HINT = "\x1d"
# A word with no entry of its own takes that of the words which begin as it does, if it goes on only a little.
STEM_LENGTHS = (7, 6, 5, 4)
LONGEST_ENDING = 4
ROOT_LETTERS = 4

Counts = dict[str, Counter[str]]  # translations by key


def count_translations(pairs: Iterable[AlignedPair]) -> Counts:
    counts: Counts = defaultdict(Counter)
    for pair in pairs:
        for source, target in pair.links:
            word, translation = pair.source[source], pair.target[target]
            is_name = source > 1 and word[0].isupper()
            translation = translation.lower() if target == 1 and not is_name else translation
            for key in _keys(word):
                counts[key][translation] += 1
    return dict(counts)


def build_glossary(pairs: Sequence[AlignedPair], counts: Counts, most_occurrences: int) -> dict[str, str]:
    """The hint for each key. A word that is too common to need one has the empty hint."""
    glossary = {key: usual(translations) for key, translations in counts.items()}
    return glossary | {word: "" for word, count in count_source_words(pairs).items() if count > most_occurrences}


def held_out_hints(pairs: Sequence[AlignedPair], counts: Counts, glossary: dict[str, Any]) -> list[dict[int, str]]:
    """For each pair, by place, the hints that its words would get if training had never seen its source."""
    hints: list[dict[int, str]] = [{} for _ in pairs]
    groups = defaultdict(list)
    for number, pair in enumerate(pairs if glossary else ()):
        groups[sentence_key("".join(pair.source))].append(number)
    for numbers in groups.values():
        own = count_translations(pairs[number] for number in numbers)
        others = {key: counts[key] - own[key] for key in own if glossary[key]}
        without = ChainMap({key: usual(each) if each else None for key, each in others.items()}, glossary)
        for number in numbers:
            words = list(enumerate(pairs[number].source))[1::2]
            hints[number] = {place: hint_for(word, without) for place, word in words if hint_for(word, glossary)}
    return hints


def usual(translations: Mapping[str, int]) -> str:
    """The commonest form of the commonest root."""
    roots: Counter[str] = Counter()
    for each, count in translations.items():
        roots[each[:ROOT_LETTERS]] += count
    return max(translations, key=lambda each: (roots[each[:ROOT_LETTERS]], translations[each], each))


def hint_for(word: str, glossary: Mapping[str, str | None]) -> str:
    """What follows the word in a model's input; often nothing."""
    found = next((each for each in map(glossary.get, _keys(word)) if each is not None), "")
    return found and f"{HINT} {found}"


def with_hints(sentence: str, glossary: Mapping[str, str]) -> str:
    return WORDS.sub(lambda found: found[0] + hint_for(found[0], glossary), sentence) if glossary else sentence


@lru_cache(maxsize=100_000)
def _keys(word: str) -> list[str]:
    word = word.lower()
    stems = [f"{word[:length]}-" for length in STEM_LENGTHS if 0 <= len(word) - length <= LONGEST_ENDING]
    return [word, *stems] if is_plain(word) else []
