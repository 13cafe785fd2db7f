"""Dividing pairs into the training, validation and test parts."""

import hashlib
import random
import re
from collections.abc import Collection, Sequence

from metaphrase.corpus.pairs import Pair

PARTS = ("train", "valid", "test")
Parts = dict[str, list[Pair]]
_WORD = re.compile(r"\w+")


def sentence_key(sentence: str) -> str:
    """Equal for sentences that differ only in case and punctuation."""
    return " ".join(_WORD.findall(sentence.casefold()))


def grouped_split(pairs: Sequence[Pair], held_out: Collection[str], by_target: bool = False) -> Parts:
    """75/5/20 by a sentence's hash: all its translations fall on one side, the same in every edition of a corpus."""
    parts: Parts = {part: [] for part in PARTS}
    for pair in pairs:
        key = sentence_key(pair.target if by_target else pair.source)
        bucket = int.from_bytes(hashlib.sha256(key.encode()).digest()) % 100
        part = "train" if bucket < 75 else "valid" if bucket < 80 else "test"
        parts[part if part in held_out else "train"].append(pair)
    return parts


def random_split(pairs: Sequence[Pair], held_out: Collection[str], seed: int) -> Parts:
    """The thesis's 80/20 split. It has no validation part, and a sentence may fall on both sides."""
    shuffled = random.Random(seed).sample(pairs, len(pairs))
    boundary = round(0.8 * len(pairs)) if "test" in held_out else len(pairs)
    return {"train": shuffled[:boundary], "valid": [], "test": shuffled[boundary:]}


def seen_in_training(pairs: Sequence[Pair], train: Sequence[Pair]) -> list[bool]:
    known = {sentence_key(pair.source) for pair in train}
    return [sentence_key(pair.source) in known for pair in pairs]
