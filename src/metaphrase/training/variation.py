"""The training pairs as a subword model meets them, drawn anew for each epoch."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import product

from metaphrase.corpus.pairs import Pair
from metaphrase.text.placeholders import LITERAL, PLACEHOLDERS, WORD
from metaphrase.text.subwords import SubwordTokenizer
from metaphrase.text.tokenizers import Tokenizers
from metaphrase.training.batches import Examples
from metaphrase.training.settings import TrainSettings

# A corpus may hold few numbers, so a share of its pairs teach copying on words that translate each other.
COPYING_SHARE = 0.05
LEAST_DICE = 0.5
LEXICON_WORD_PAIRS = 3_000_000


class Variation:
    def __init__(self, pairs: Sequence[Pair], tokenizers: Tokenizers, settings: TrainSettings, seed: int) -> None:
        self.pairs, self.tokenizers, self.settings, self.seed = pairs, tokenizers, settings, seed
        self.plain = Examples(*tokenizers.encode(pairs))
        self.has_subwords = isinstance(tokenizers.target, SubwordTokenizer)
        self.lexicon = word_translations(pairs) if self.has_subwords else {}
        self.literals = [shared_literals(pair) for pair in pairs] if self.has_subwords else []

    def for_epoch(self, epoch: int) -> Examples:
        subwords = self.tokenizers.target
        if not isinstance(subwords, SubwordTokenizer):
            return self.plain
        generator, masked = random.Random(f"{self.seed} {epoch}"), {}
        for index, pair in enumerate(self.pairs):
            items = [(each, each) for each in self.literals[index]]
            if generator.random() < COPYING_SHARE:
                items += self._some_aligned_words(pair, generator)
            if items:
                masked[index] = with_placeholders(pair, items, generator.randrange(len(PLACEHOLDERS)))
        sides = [list(self.plain.sources), list(self.plain.targets)]
        for index, source, target in zip(masked, *self.tokenizers.encode(list(masked.values())), strict=True):
            sides[0][index], sides[1][index] = source, target
        if rate := self.settings.subword_dropout:
            sides = [[subwords.resplit(ids, rate, generator) for ids in side] for side in sides]
        return Examples(*sides)

    def _some_aligned_words(self, pair: Pair, generator: random.Random) -> list[tuple[str, str]]:
        in_target = {word.lower(): word for word in WORD.findall(pair.target)}
        words = (word for word in WORD.findall(pair.source) if len(word) > 2)
        aligned = [(word, in_target[other]) for word in words if (other := self.lexicon.get(word.lower())) in in_target]
        return generator.sample(aligned, min(len(aligned), generator.randint(1, 3)))


def shared_literals(pair: Pair) -> list[str]:
    in_source = LITERAL.findall(pair.source)
    return [each for each in in_source if each in LITERAL.findall(pair.target)]


def with_placeholders(pair: Pair, items: Sequence[tuple[str, str]], first: int) -> Pair:
    """Replace each item on both sides, if it stands exactly once on each."""
    source, target = pair.source, pair.target
    for number, (ours, theirs) in enumerate(items, first):
        placeholder = PLACEHOLDERS[number % len(PLACEHOLDERS)]
        if source.count(ours) == target.count(theirs) == 1:
            source, target = source.replace(ours, placeholder), target.replace(theirs, placeholder)
    return Pair(source, target)


def word_translations(pairs: Sequence[Pair]) -> dict[str, str]:
    """For each source word, the target word that it most often appears with, by Dice's coefficient."""
    sources: Counter[str] = Counter()
    targets: Counter[str] = Counter()
    together: Counter[tuple[str, str]] = Counter()
    for pair in pairs:
        ours, theirs = (dict.fromkeys(WORD.findall(side.lower())).keys() for side in pair[:2])
        sources.update(ours)
        targets.update(theirs)
        together.update(product(ours, theirs))
        if len(together) > LEXICON_WORD_PAIRS:
            break
    dice = ((2 * count / (sources[a] + targets[b]), a, b) for (a, b), count in together.items() if count > 1)
    return {source: target for _, source, target in sorted(each for each in dice if each[0] >= LEAST_DICE)}
