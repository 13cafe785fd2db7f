"""The `text` and `vectors` settings."""

from dataclasses import dataclass, field
from typing import Literal

from metaphrase.errors import UserError

PUBLIC_VECTORS = ("pretrained", "fasttext")
VECTOR_KINDS = ("corpus", *PUBLIC_VECTORS, "bert", "none")


@dataclass(frozen=True)
class TextSettings:
    tokens: Literal["words", "thesis_words", "characters", "subwords"] = "words"
    vocabulary: int | None = field(default=30_000, metadata={"ge": 10})
    placeholders: bool = False  # for `words`; subwords always have them


@dataclass(frozen=True)
class VectorSettings:
    name: str = "corpus"
    # Each side is one of VECTOR_KINDS, or the path of a file.
    source: str = "corpus"
    target: str = "corpus"
    encoder: str = "FacebookAI/xlm-roberta-base"
    algorithm: Literal["cbow", "skipgram"] = "skipgram"
    window: int = field(default=5, metadata={"ge": 1})
    epochs: int = field(default=10, metadata={"ge": 1})

    def __post_init__(self) -> None:
        if self.name == "files" and self.source == self.target == "none":
            raise UserError("vectors=files needs a file as vectors.source, vectors.target or both.")

    @property
    def sides(self) -> dict[str, str]:
        return {"source": self.source, "target": self.target}

    @property
    def own_files(self) -> dict[str, str]:
        return {side: kind for side, kind in self.sides.items() if kind not in VECTOR_KINDS}
