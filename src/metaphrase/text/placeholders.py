"""Numbers, addresses and unseen names pass through a model as placeholders, and are put back afterwards."""

from collections.abc import Container
from dataclasses import dataclass

import regex

from metaphrase.corpus.pairs import Pair

# U+001C is whitespace, which normalised text cannot hold. With more items than placeholders, they repeat in turn.
PLACEHOLDERS = tuple(f"\x1c{number}" for number in range(4))
WORD = regex.compile(r"\w+")
PLACEHOLDER = regex.compile("\x1c\\d?")
_LITERAL = r"""
    \b(?:https?://|www\.) [^\s<>"]* [\w/]                                                       # a web address
  | (?<![\w.+-]) [\w.+-]+ @ [\w-]+ (?:\.[\w-]+)+                                                # a mail address
  | (?<![\w.-]) (?:[\w-]+\.)+ (?:com|org|net|edu|gov|int|eu|io)\b (?:/[^\s<>"]*[\w/])?          # a bare domain
  | (?<![\dA-Za-z]) [-+$€£\#]? (?:[A-Z]+-)? [A-Za-z]*\d[\dA-Za-z]* (?:[-.,:/][A-Za-z]*\d[\dA-Za-z]*)* %?  # digits
"""
LITERAL = regex.compile(_LITERAL, regex.VERBOSE)
_ITEM = regex.compile(rf"{_LITERAL} | \b(?P<name>\p{{Lu}}\w+)\b(?!['’]t\b)", regex.VERBOSE)
_CLOSING = regex.compile(r"[.!?;؟…»”\"]*$")


@dataclass(frozen=True)
class Masked:
    text: str
    items: tuple[str, ...] = ()

    def by_placeholder(self) -> dict[str, list[str]]:
        return {each: list(self.items[number :: len(PLACEHOLDERS)]) for number, each in enumerate(PLACEHOLDERS)}

    def is_complete(self, translation: str) -> bool:
        return sorted(PLACEHOLDER.findall(translation)) == sorted(PLACEHOLDER.findall(self.text))

    def applied_to(self, translation: str) -> str:
        """A given translation, with placeholders for the items that it holds as well."""
        places = {item: PLACEHOLDERS[number % len(PLACEHOLDERS)] for number, item in enumerate(self.items)}
        return _ITEM.sub(lambda found: places.get(found[0], found[0]), translation) if places else translation

    def restore(self, translation: str) -> str:
        """An item that the model left out goes at the end, and a placeholder that it made up is dropped."""
        waiting = self.by_placeholder()
        text = PLACEHOLDER.sub(lambda found: waiting[found[0]].pop(0) if waiting.get(found[0]) else "", translation)
        if left_out := "".join(f" {item}" for items in waiting.values() for item in items):
            text = _CLOSING.sub(lambda found: left_out + found[0], text, count=1)
        return " ".join(text.split())


def with_placeholders(pair: Pair, first: int) -> Pair:
    """For training: replace each number or address that stands exactly once on each side."""
    source, target = pair.source, pair.target
    shared = [each for each in LITERAL.findall(source) if each in LITERAL.findall(target)]
    for number, item in enumerate(shared, first):
        placeholder = PLACEHOLDERS[number % len(PLACEHOLDERS)]
        if source.count(item) == target.count(item) == 1:
            source, target = source.replace(item, placeholder), target.replace(item, placeholder)
    return Pair(source, target)


def mask(sentence: str, known_words: Container[str]) -> Masked:
    items: list[str] = []

    def replace(found: regex.Match) -> str:
        if found["name"] and found[0].lower() in known_words:
            return found[0]
        items.append(found[0])
        return PLACEHOLDERS[(len(items) - 1) % len(PLACEHOLDERS)]

    text = _ITEM.sub(replace, sentence)
    return Masked(text, tuple(items))
