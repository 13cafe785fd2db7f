"""The training pairs as a model meets them, drawn anew for each epoch."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from metaphrase.corpus.pairs import Pair
from metaphrase.text.alignment import AlignedPair, align, count_source_words, names_in
from metaphrase.text.glossary import build_glossary, count_translations, held_out_hints, hint_for
from metaphrase.text.placeholders import PLACEHOLDERS, with_placeholders
from metaphrase.text.subwords import SubwordTokenizer
from metaphrase.text.tokenizer import END
from metaphrase.text.tokenizers import Tokenizers
from metaphrase.training.batches import Examples
from metaphrase.training.settings import TrainSettings

# A corpus may hold few numbers, so a share of the aligned words stand in for them, as placeholders.
COPYING_SHARE = 0.04
# Hints that the pair itself gave are too good to be typical, but the rarest words have no others.
HELD_OUT_SHARE = 0.5
# Words above this share of the text carry the grammar, and are never swapped.
COMMON_SHARE = 0.002
RARE_IN_ANY_CORPUS = 100  # occurrences


@dataclass(frozen=True, slots=True)
class Link:
    """A source word, its translation, and the word's hint as other sentences give it."""

    word: str
    translation: str
    held_out_hint: str


class Slot(NamedTuple):
    """The places of a link that may change, and all the links that fit there."""

    source: int
    target: int
    fitting: list[Link]


class Variation:
    """Without placeholders nothing varies. Made-up `extra` pairs get hints, and give none."""

    def __init__(
        self,
        pairs: Sequence[Pair],
        tokenizers: Tokenizers,
        settings: TrainSettings,
        seed: int,
        extra: Sequence[Pair] = (),
    ) -> None:
        self.tokenizers, self.unhinted, self.settings, self.seed = tokenizers, tokenizers, settings, seed
        everything = [*pairs, *extra]
        varied = everything if tokenizers.source.has_placeholders else []
        masked = [with_placeholders(pair, number) for number, pair in enumerate(varied)]
        real = align(masked[: len(pairs)])
        self.aligned = real + list(map(AlignedPair.unlinked, masked[len(pairs) :]))
        takes_hints = settings.hints and isinstance(tokenizers.source, SubwordTokenizer)
        counts = count_translations(real if takes_hints else [])
        self.glossary = build_glossary(real, counts, settings.hints) if takes_hints else {}
        self.hints = held_out_hints(self.aligned, counts, self.glossary)
        self.slots = self._slots()
        if isinstance(tokenizers.source, SubwordTokenizer):
            self.tokenizers = Tokenizers(replace(tokenizers.source, glossary=self.glossary), tokenizers.target)
        self.plain = Examples(*self.tokenizers.encode(everything))

    def for_epoch(self, epoch: int) -> Examples:
        if not self.aligned:
            return self.plain
        generator = random.Random(f"{self.seed} {epoch}")
        return Examples(*self.unhinted.encode([self._drawn(number, generator) for number in range(len(self.aligned))]))

    def target_tokens(self) -> tuple[int, ...]:
        """Those that training puts into a target, and the single characters, in which any word can be spelt."""
        seen = {token for ids in self.plain.targets for token in ids}
        tokens = enumerate(self.tokenizers.target.tokens)
        return tuple(n for n, token in tokens if n <= END or n in seen or len(token) == 1 or token in PLACEHOLDERS)

    def _drawn(self, number: int, generator: random.Random) -> Pair:
        pair, held_out = self.aligned[number], self.hints[number].copy()
        source, target = pair.source.copy(), pair.target.copy()
        for ours, theirs, others in self.slots[number]:
            draw = generator.random()
            if draw < COPYING_SHARE and (free := [each for each in PLACEHOLDERS if each not in "".join(source)]):
                source[ours] = target[theirs] = generator.choice(free)
                held_out.pop(ours, None)
            elif draw < COPYING_SHARE + self.settings.word_swap:
                link = generator.choice(others)
                source[ours], target[theirs], held_out[ours] = link.word, link.translation, link.held_out_hint
        for place, hint in held_out.items():
            is_held_out = generator.random() < HELD_OUT_SHARE
            source[place] += hint if is_held_out else hint_for(source[place], self.glossary)
        return Pair("".join(source), "".join(target))

    def _slots(self) -> list[list[Slot]]:
        """For each pair, the links that may change."""
        counts = count_source_words(self.aligned)
        most = max(COMMON_SHARE * counts.total(), RARE_IN_ANY_CORPUS)
        names = names_in([pair.source[1::2] for pair in self.aligned])
        fitting: dict[object, list[Link]] = defaultdict(list)
        listed: set[object] = set()
        slots: list[list[Slot]] = [[] for _ in self.aligned]
        for pair, hints, own in zip(self.aligned, self.hints, slots, strict=True):
            for ours, theirs in pair.links:
                word, translation = pair.source[ours], pair.target[theirs]
                if len(translation) > 2 and (word in names or counts[word.lower()] <= most):
                    # The word before and the last letter keep gender, case and person about right in most languages.
                    before = pair.target[theirs - 2].lower() if theirs > 1 else ""
                    kind = before, translation[-1], word[0].isupper(), translation[0].isupper()
                    own.append(Slot(ours, theirs, fitting[kind]))
                    # Once each, so that a rare word is drawn as often as a common one.
                    if (kind, word, translation) not in listed:
                        listed.add((kind, word, translation))
                        fitting[kind].append(Link(word, translation, hints.get(ours, "")))
        return slots
