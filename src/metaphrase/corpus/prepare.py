"""From pairs as read to the three cleaned parts, with a count of every pair left out."""

import random
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from metaphrase.corpus.languages import base_language
from metaphrase.corpus.pairs import Pair
from metaphrase.corpus.settings import DataSettings
from metaphrase.corpus.split import PARTS, Parts, grouped_split, random_split, sentence_key
from metaphrase.errors import UserError

# In bytes, which scripts differ in less than in characters. The slack spares short phrases.
LENGTH_RATIO_LIMIT = 5
LENGTH_SLACK = 20


def prepare(given: Parts, settings: DataSettings) -> tuple[Parts, Counter[str]]:
    """Split the parts that are not given off `given["train"]`. Only training pairs are ever filtered."""
    pool = list({pair[:2]: pair for pair in given["train"]}.values())
    dropped = Counter({"repeat": len(given["train"]) - len(pool)})
    held_out = [part for part in PARTS if part not in given]
    if settings.split == "random":
        parts = random_split(pool, held_out, settings.seed)
    else:
        parts = grouped_split(pool, held_out, by_target=base_language(settings.target) == "en")
    parts |= {part: pairs for part, pairs in given.items() if part != "train"}

    # The random split's own leak is its point; a file that the user gave is protected under either split.
    protected = [part for part in ("valid", "test") if part in given or settings.split == "grouped"]
    reserved = {sentence_key(pair.source) for part in protected for pair in parts[part]}
    for reason, is_unfit in _filters(settings, reserved).items():
        kept = [pair for pair in parts["train"] if not is_unfit(pair)]
        dropped[reason] = len(parts["train"]) - len(kept)
        parts["train"] = kept
    if settings.max_pairs and len(parts["train"]) > settings.max_pairs:
        dropped["beyond data.max_pairs"] = len(parts["train"]) - settings.max_pairs
        parts["train"] = random.Random(settings.seed).sample(parts["train"], settings.max_pairs)
    most = settings.max_test_sources or 0
    for part in held_out if most else ():
        kept = _of_some_sources(parts[part], most // 4 if part == "valid" else most, settings.seed)
        dropped["beyond data.max_test_sources"] += len(parts[part]) - len(kept)
        parts[part] = kept

    for part in PARTS:
        if not parts[part] and (part, settings.split) != ("valid", "random"):
            reasons = "".join(f", {count:,} dropped as '{reason}'" for reason, count in (+dropped).items())
            raise UserError(
                f"The corpus is too small: of {len(given['train']):,} pairs{reasons}, none is left for the {part} "
                "part. Bring a few hundred pairs at least, or give data.valid and data.test."
            )
    return parts, +dropped


def _of_some_sources(pairs: list[Pair], count: int, seed: int) -> list[Pair]:
    """Each chosen source keeps all its references."""
    sources = list(dict.fromkeys(pair.source for pair in pairs))
    chosen = set(random.Random(seed).sample(sources, min(count, len(sources))))
    return [pair for pair in pairs if pair.source in chosen]


def _filters(settings: DataSettings, reserved: set[str]) -> dict[str, Callable[[Pair], bool]]:
    def is_too_long(pair: Pair) -> bool:
        return (
            pair.source.count(" ") >= settings.max_source_words or pair.target.count(" ") >= settings.max_target_words
        )

    def is_lopsided(pair: Pair) -> bool:
        shorter, longer = sorted(len(side.encode()) + LENGTH_SLACK for side in pair[:2])
        return longer > LENGTH_RATIO_LIMIT * shorter

    return {
        "too long": is_too_long,
        "untranslated": lambda pair: pair.source == pair.target,
        "extreme length ratio": is_lopsided,
        "source is held out": lambda pair: sentence_key(pair.source) in reserved,
    }


def write_part(folder: Path, part: str, pairs: list[Pair]) -> None:
    with (folder / f"{part}.tsv").open("w", encoding="utf-8", newline="\n") as file:
        file.writelines("\t".join(pair) + "\n" for pair in pairs)


def read_part(folder: Path, part: str) -> list[Pair]:
    with (folder / f"{part}.tsv").open(encoding="utf-8") as file:
        return [Pair(*line.removesuffix("\n").split("\t")) for line in file]
