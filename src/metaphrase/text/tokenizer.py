"""What every tokeniser offers, and the character tokeniser as the plainest one."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from metaphrase.text.placeholders import PLACEHOLDERS, Masked

PAD, UNKNOWN, START, END = range(4)
SPECIAL_TOKENS = ("<pad>", "<unk>", "<s>", "</s>")


@dataclass
class Tokenizer(ABC):
    """A subclass's fields are all that is saved of it."""

    tokens: list[str] = field(default_factory=list)

    @abstractmethod
    def split(self, sentence: str) -> list[str]: ...

    @abstractmethod
    def join(self, tokens: Sequence[str]) -> str: ...

    @property
    def most_tokens(self) -> int | None:
        """In a sentence, where the model has a fixed number of positions."""
        return None

    @property
    def has_placeholders(self) -> bool:
        return PLACEHOLDERS[0] in self.ids

    def word(self, token: str) -> str:
        """The spelling under which a file of word vectors would hold the token."""
        return token

    def mask(self, sentence: str) -> Masked:
        """The sentence with placeholders for what is to be copied, if the tokeniser has any."""
        return Masked(sentence)

    def with_usual_quotes(self, sentence: str) -> str:
        """Word processors curl quotation marks and apostrophes, and a model knows the kind that its corpus has."""
        return sentence.translate(self._usual_quotes)

    @cached_property
    def _usual_quotes(self) -> dict[int, int]:
        by_frequency = "".join(self.tokens) + "'’\"“"  # as a vocabulary is ordered
        single = ("‘’", "''") if by_frequency.index("'") < by_frequency.index("’") else ("'", "’")
        double = ("“”", '""') if by_frequency.index('"') < by_frequency.index("“") else ("", "")
        return str.maketrans(*single) | str.maketrans(*double)

    def learn_vocabulary(self, sentences: Iterable[str], size: int | None) -> None:
        counts = Counter(token for sentence in sentences for token in self.split(sentence))
        self.tokens = [*SPECIAL_TOKENS, *(token for token, _ in counts.most_common(size))]

    @cached_property
    def ids(self) -> dict[str, int]:
        return {token: index for index, token in enumerate(self.tokens)}

    def encode(self, sentences: Iterable[str]) -> list[list[int]]:
        """Token ids, each sentence closed by END."""
        ids = self.ids
        return [[*(ids.get(token, UNKNOWN) for token in self.split(sentence)), END] for sentence in sentences]

    def decode(self, ids: Iterable[int]) -> str:
        return self.join([self.tokens[index] for index in ids if index > END])

    def __len__(self) -> int:
        return len(self.tokens)


@dataclass
class CharacterTokenizer(Tokenizer):
    def split(self, sentence: str) -> list[str]:
        return list(sentence)

    def join(self, tokens: Sequence[str]) -> str:
        return "".join(tokens).strip()
