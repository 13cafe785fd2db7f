"""The `data` settings."""

from dataclasses import dataclass, field
from typing import Literal

from metaphrase.errors import UserError


@dataclass(frozen=True)
class ReadSettings:
    source: str = "en"
    target: str = "el"
    encoding: str | None = None
    # The source and the target column of a table, each by header name or by number from 1.
    columns: tuple[int | str, int | str] | None = None


@dataclass(frozen=True)
class DataSettings(ReadSettings):
    name: str = "sample"
    corpora: tuple[Literal["sample", "tatoeba", "eu", "ecdc"], ...] = ()
    train: str | None = None
    valid: str | None = None
    test: str | None = None
    split: Literal["grouped", "random"] = "grouped"
    seed: int = 1
    max_pairs: int | None = field(default=None, metadata={"ge": 1})
    # Of the parts that are split off. The validation part gets a quarter as many, as in the split itself.
    max_test_sources: int | None = field(default=None, metadata={"ge": 4})
    max_source_words: int = field(default=100, metadata={"ge": 1})
    max_target_words: int = field(default=100, metadata={"ge": 1})

    def __post_init__(self) -> None:
        if self.corpora and self.own_files:
            raise UserError(f"data.{next(iter(self.own_files))} goes with data=files, and data is {self.name}.")
        if not self.corpora and not self.train:
            raise UserError("data=files needs data.train: a corpus file, or the stem of two line-aligned files.")
        if self.name == "sample" and self.corpora not in ((), ("sample",)):
            raise UserError("data.corpora goes with data=combined, and data is sample.")
        if self.source == self.target:
            raise UserError(f"data.source and data.target are both '{self.source}'.")
        if "sample" in self.corpora and {self.source, self.target} != {"en", "el"}:
            raise UserError("The sample holds en and el only. For other languages use data=tatoeba or data=files.")

    @property
    def own_files(self) -> dict[str, str]:
        given = {"train": self.train, "valid": self.valid, "test": self.test}
        return {part: path for part, path in given.items() if path}
