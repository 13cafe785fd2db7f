"""Word tokens that are lower-cased for the model, and decode to cased, punctuated text.

A word gets back the case that it usually has inside a sentence, and a capital at the start of one.
"""

import string
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import regex

from metaphrase.text.placeholders import PLACEHOLDER, Masked, mask
from metaphrase.text.tokenizer import Tokenizer

# Marks are whitespace characters, which normalised text cannot hold, so no text is ever mistaken for one.
GLUE = "\t"  # on the side of a token where no space goes
VERBATIM = "\v"  # before a word whose case is not the usual one

# `regex` counts combining marks and the Persian non-joiner as parts of a word; `re` does not.
# Scripts that are written without spaces give one token a character.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_LETTERS = rf"[^\W{UNSPACED}]+"
_TOKEN = regex.compile(rf"({PLACEHOLDER.pattern}|{_LETTERS}(?:['’]{_LETTERS}|(?<=\d)[.,:]\d+)*)|(.)")
_SENTENCE_ENDS = tuple(".!?؟")
_PUNCTUATION = string.punctuation + "«»“”„…·؟،"


@dataclass
class WordTokenizer(Tokenizer):
    attach_punctuation: bool = False
    # A source is never decoded, so it need not spend tokens on unusual case.
    keep_unusual_case: bool = True
    usual_case: dict[str, str] = field(default_factory=dict)
    capitalises: bool = True

    def learn_case(self, sentences: Iterable[str]) -> None:
        inside: Counter[str] = Counter()
        capitals = 0
        for sentence in sentences:
            for token, starts_sentence in _with_sentence_starts(self._cut(sentence)):
                if starts_sentence:
                    capitals += token[0].isupper() - token[0].islower()
                else:
                    inside[self.word(token)] += 1
        self.capitalises = capitals > 0
        commonest = {word.lower(): word for word, _ in reversed(inside.most_common())}
        self.usual_case = {lower: word for lower, word in commonest.items() if word != lower}

    def split(self, sentence: str) -> list[str]:
        tokens = self._cut(sentence)
        if not self.keep_unusual_case:
            return [token.lower() for token in tokens]
        return [
            token.lower() if self._recase(token.lower(), starts_sentence) == token else VERBATIM + token
            for token, starts_sentence in _with_sentence_starts(tokens)
        ]

    def join(self, tokens: Sequence[str]) -> str:
        cased = (
            token[1:] if token[0] == VERBATIM else self._recase(token, starts_sentence)
            for token, starts_sentence in _with_sentence_starts(tokens)
        )
        return " ".join(cased).replace(f" {GLUE}", GLUE).replace(f"{GLUE} ", "").replace(GLUE, "")

    def word(self, token: str) -> str:
        token = token.strip()
        return token.strip(_PUNCTUATION) or token

    def mask(self, sentence: str) -> Masked:
        return mask(sentence, self.ids) if self.has_placeholders else Masked(sentence)

    def _cut(self, sentence: str) -> list[str]:
        if self.attach_punctuation:
            return sentence.split()
        return [token for chunk in sentence.split(" ") for token in _chunk_tokens(chunk)]

    def _recase(self, token: str, starts_sentence: bool) -> str:
        word = self.word(token)
        cased = self.usual_case.get(word, word)
        if starts_sentence and self.capitalises:
            cased = cased[0].title() + cased[1:]
        return token.replace(word, cased, 1)


@lru_cache(maxsize=100_000)
def _chunk_tokens(chunk: str) -> list[str]:
    """Punctuation carries the glue, so that a word is one token wherever it stands."""
    pieces = _TOKEN.findall(chunk)
    return [
        word or GLUE * (place > 0) + mark + GLUE * (place + 1 < len(pieces) and bool(pieces[place + 1][0]))
        for place, (word, mark) in enumerate(pieces)
    ]


def _with_sentence_starts(tokens: Sequence[str]) -> Iterator[tuple[str, bool]]:
    at_start = True
    for token in tokens:
        is_word = token.isalnum() or any(map(str.isalnum, token))
        yield token, at_start and is_word
        at_start = token.endswith(_SENTENCE_ENDS) or (at_start and not is_word)
