"""Subwords by SentencePiece's BPE, shared by both languages. No character is lost: a rare one is spelt in bytes."""

import base64
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import regex
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from metaphrase.text.alignment import mostly_capitalised
from metaphrase.text.glossary import HINT, with_hints
from metaphrase.text.placeholders import PLACEHOLDERS, WORD, Masked, mask
from metaphrase.text.tokenizer import END, PAD, SPECIAL_TOKENS, START, UNKNOWN, Tokenizer

# Both are whitespace, which normalised text cannot hold.
STAYS_LOWER = "\x1f"  # before a sentence's first word, if it has no capital
LITERAL_BLOCK = "\x1e"  # for "▁", which SentencePiece takes for a space
_FIRST_WORD = regex.compile(rf"((?:^|[.!?] )[^\w{STAYS_LOWER}]*)({STAYS_LOWER}?)(\w+)")
_SPACING = regex.compile(rf"[\t-\r\x85\u2028\u2029 {HINT}]+")
MOST_LEARNT_FROM = 400_000  # sentences
BYTES = 256
_RESERVED = (*PLACEHOLDERS, HINT)


@dataclass
class SubwordTokenizer(Tokenizer):
    """A sentence's first word loses its capital, and gets it back on decoding, so that it is the same word anywhere."""

    model: str = ""  # SentencePiece's, in base64
    names: list[str] = field(default_factory=list)  # first words that keep their capital
    known_words: list[str] = field(default_factory=list)  # of the source side, in lower case
    glossary: dict[str, str] = field(default_factory=dict)  # of the source side, once a training has made one
    is_source: bool = False

    @classmethod
    def learn(cls, sources: Sequence[str], targets: Sequence[str], size: int) -> tuple["Tokenizer", "Tokenizer"]:
        sentences = [*sources, *targets]
        inside = (word for each in sentences for word in WORD.findall(_FIRST_WORD.sub(" ", each)))
        names = sorted(mostly_capitalised(inside))
        folded = list(map(cls(names=names)._folded, sentences[:: 1 + len(sentences) // MOST_LEARNT_FROM]))
        alphabet = len(set().union(*folded)) + len(SPECIAL_TOKENS) + len(_RESERVED) + 1
        model = io.BytesIO()
        SentencePieceTrainer.train(
            sentence_iterator=iter(folded),
            model_writer=model,
            model_type="bpe",
            vocab_size=max(size, alphabet) + BYTES,
            hard_vocab_limit=False,
            character_coverage=1.0,
            byte_fallback=True,
            normalization_rule_name="identity",
            user_defined_symbols=list(_RESERVED),
            max_sentence_length=1 << 20,
            minloglevel=2,
            pad_id=PAD,
            unk_id=UNKNOWN,
            bos_id=START,
            eos_id=END,
        )
        processor = SentencePieceProcessor(model_proto=model.getvalue())
        shared = processor.id_to_piece(list(range(len(processor)))), base64.b64encode(model.getvalue()).decode(), names
        known = sorted({word for source in sources for word in WORD.findall(source.lower())})
        return cls(*shared, known, is_source=True), cls(*shared)

    def split(self, sentence: str) -> list[str]:
        return self._processor.encode(self._folded(sentence), out_type=str)

    def encode(self, sentences: Iterable[str]) -> list[list[int]]:
        return self._processor.encode(list(map(self._folded, sentences)), add_eos=True, num_threads=1)

    def join(self, tokens: Sequence[str]) -> str:
        # A model may spell a line break in bytes, and an output must stay one line.
        text = _SPACING.sub(" ", self._processor.decode(list(tokens))).strip(" ")
        text = _FIRST_WORD.sub(lambda found: found[1] + (found[3] if found[2] else _capitalised(found[3])), text)
        return text.replace(STAYS_LOWER, "").replace(LITERAL_BLOCK, "▁")

    def word(self, token: str) -> str:
        return token.removeprefix("▁")

    def mask(self, sentence: str) -> Masked:
        return mask(sentence, self._known_words)

    def _folded(self, sentence: str) -> str:
        def fold(found: regex.Match) -> str:
            word = found[3]
            if _capitalised(word) != word:
                return found[1] + STAYS_LOWER * (not self.is_source) + word
            lower = word[0].lower() + word[1:]
            is_plain = word not in self._names and word.lower() == lower and _capitalised(lower) == word
            return found[1] + (lower if is_plain else word)

        return _FIRST_WORD.sub(fold, with_hints(sentence, self.glossary).replace("▁", LITERAL_BLOCK))

    @cached_property
    def _processor(self) -> SentencePieceProcessor:
        return SentencePieceProcessor(model_proto=base64.b64decode(self.model))

    @cached_property
    def _names(self) -> set[str]:
        return set(self.names)

    @cached_property
    def _known_words(self) -> set[str]:
        return set(self.known_words)


def _capitalised(word: str) -> str:
    return word[0].title() + word[1:]
