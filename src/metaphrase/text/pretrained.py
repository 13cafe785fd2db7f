"""The tokeniser of a pretrained translation model, renumbered so that the special tokens are ours."""

import base64
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from metaphrase.errors import UserError
from metaphrase.text.hub import load
from metaphrase.text.tokenizer import END, SPECIAL_TOKENS, UNKNOWN, Tokenizer

# Others choose their languages by tokens of their own, or have no plain key-value cache.
FAMILIES = ("marian", "t5", "mt5", "bart")
MOST_UNKNOWN = 0.05
CHECKED_SENTENCES = 1000


@dataclass
class PretrainedTokenizer(Tokenizer):
    rows: list[int] = field(default_factory=list)  # each token's number in the checkpoint
    files: dict[str, str] = field(default_factory=dict)  # the checkpoint's tokeniser and config.json, in base64
    prompt: str = ""
    is_source: bool = False

    @classmethod
    def read(cls, folder: Path, languages: tuple[str, str], prompt: str | None) -> tuple[Self, Self]:
        """With no `prompt`, the checkpoint's own for these languages, if it has one."""
        config, theirs = _load(folder)
        if config.model_type not in FAMILIES or not getattr(config, "share_encoder_decoder_embeddings", True):
            raise UserError(
                f"model.checkpoint is of the kind '{config.model_type}'. "
                f"It must be one of {', '.join(FAMILIES)}, with one vocabulary for both languages."
            )
        if prompt is None:
            tasks = getattr(config, "task_specific_params", None) or {}
            prompt = tasks.get("translation_{}_to_{}".format(*languages), {}).get("prefix", "")
        with tempfile.TemporaryDirectory() as scratch:
            config.save_pretrained(scratch)
            theirs.save_pretrained(scratch)
            files = {
                file.name: base64.b64encode(file.read_bytes()).decode() for file in sorted(Path(scratch).iterdir())
            }
        special = [theirs.pad_token_id, theirs.unk_token_id, config.decoder_start_token_id, theirs.eos_token_id]
        others = [row for row in range(min(len(theirs), config.vocab_size)) if row not in special]
        target = cls([*SPECIAL_TOKENS, *theirs.convert_ids_to_tokens(others)], special + others, files)
        return replace(target, prompt=prompt, is_source=True), target

    @property
    def config(self) -> Any:
        return self._loaded[0]

    @property
    def most_tokens(self) -> int | None:
        return getattr(self.config, "max_position_embeddings", None)

    def require_coverage(self, sentences: Sequence[str], language: str) -> None:
        sample = sentences[:: 1 + len(sentences) // CHECKED_SENTENCES]
        ids = [each for sentence in self.encode(sample) for each in sentence]
        if (share := ids.count(UNKNOWN) / len(ids)) > MOST_UNKNOWN:
            raise UserError(f"model.checkpoint cannot spell '{language}': {share:.0%} of its tokens are unknown.")

    def split(self, sentence: str) -> list[str]:
        return [self.tokens[each] for each in self.encode([sentence])[0][:-1]]

    def encode(self, sentences: Iterable[str]) -> list[list[int]]:
        texts, side = [self.prompt + each for each in sentences], "text" if self.is_source else "text_target"
        # A sentence that holds "</s>" is text, and does not end there.
        encoded = self._loaded[1](**{side: texts}, split_special_tokens=True)["input_ids"] if texts else []
        # Only training and scoring meet this cut: a line that is translated has been split before.
        kept = (rows[: self.most_tokens][:-1] for rows in encoded)
        return [[*(self._inner_ids.get(row, UNKNOWN) for row in rows), END] for rows in kept]

    def join(self, tokens: Sequence[str]) -> str:
        return self.decode(self.ids[token] for token in tokens)

    def decode(self, ids: Iterable[int]) -> str:
        rows = [self.rows[each] for each in ids if each > END]
        return " ".join(self._loaded[1].decode(rows, skip_special_tokens=True).split())

    @cached_property
    def _inner_ids(self) -> dict[int, int]:
        return {row: index for index, row in enumerate(self.rows) if index > END}

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in self.files.items():
                (Path(scratch) / Path(name).name).write_bytes(base64.b64decode(content))
            return _load(Path(scratch))


def _load(folder: Path) -> tuple[Any, Any]:
    return load("AutoConfig", folder), load("AutoTokenizer", folder)
