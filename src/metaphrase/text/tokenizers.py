"""The two tokenisers of a language pair: learning, saving and loading them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from metaphrase.corpus.pairs import Pair
from metaphrase.corpus.sizing import Sizing
from metaphrase.files import read_json, write_json
from metaphrase.text.placeholders import PLACEHOLDERS
from metaphrase.text.pretrained import PretrainedTokenizer
from metaphrase.text.settings import TextSettings
from metaphrase.text.subwords import SubwordTokenizer
from metaphrase.text.tokenizer import CharacterTokenizer, Tokenizer
from metaphrase.text.words import WordTokenizer

FILE_NAME = "tokenizers.json"
KINDS: dict[str, type[Tokenizer]] = {
    "words": WordTokenizer,
    "characters": CharacterTokenizer,
    "subwords": SubwordTokenizer,
    "pretrained": PretrainedTokenizer,
}


@dataclass(frozen=True)
class Tokenizers:
    source: Tokenizer
    target: Tokenizer

    @classmethod
    def learn(cls, train: Sequence[Pair], settings: TextSettings) -> "Tokenizers":
        sources, targets = [pair.source for pair in train], [pair.target for pair in train]
        if settings.tokens == "subwords":
            return cls(*SubwordTokenizer.learn(sources, targets, settings.vocabulary or Sizing.of(train).subwords))
        if settings.tokens == "characters":
            learned = cls(CharacterTokenizer(), CharacterTokenizer())
        else:
            as_thesis = settings.tokens == "thesis_words"
            target = WordTokenizer(attach_punctuation=as_thesis, keep_unusual_case=not as_thesis)
            target.learn_case(targets)
            learned = cls(WordTokenizer(keep_unusual_case=False), target)
        learned.source.learn_vocabulary(sources, settings.vocabulary)
        learned.target.learn_vocabulary(targets, settings.vocabulary)
        if settings.placeholders and settings.tokens == "words":
            learned.source.tokens += PLACEHOLDERS
            learned.target.tokens += PLACEHOLDERS
        return learned

    @classmethod
    def load(cls, folder: Path) -> "Tokenizers":
        saved = read_json(folder / FILE_NAME)
        return cls(**{side: KINDS[fields.pop("kind")](**fields) for side, fields in saved.items()})

    def save(self, folder: Path) -> None:
        names = {kind: name for name, kind in KINDS.items()}
        saved = {side: {"kind": names[type(each)], **asdict(each)} for side, each in vars(self).items()}
        write_json(folder / FILE_NAME, saved)

    def encode(self, pairs: Sequence[Pair]) -> tuple[list[list[int]], list[list[int]]]:
        return self.source.encode(pair.source for pair in pairs), self.target.encode(pair.target for pair in pairs)
