"""The `model` settings. The defaults are those of model folders that lack a key, so they never change."""

from dataclasses import dataclass, field
from typing import Literal

from metaphrase.errors import UserError


@dataclass(frozen=True)
class ModelSettings:
    name: str = "seq2seq"
    architecture: Literal["recurrent", "memory"] = "recurrent"
    cell: Literal["lstm", "gru"] = "lstm"
    # The decoder's width. A bidirectional encoder has half of it in each direction.
    units: int = field(default=256, metadata={"ge": 2})
    layers: int = field(default=1, metadata={"ge": 1})
    embedding: int = field(default=100, metadata={"ge": 2})
    target_embedding: int | None = field(default=None, metadata={"ge": 2})
    bidirectional: bool = False
    attention: Literal["none", "dot", "additive"] = "none"
    feed_attention: bool = True
    dropout: float = field(default=0.0, metadata={"ge": 0, "lt": 1})
    reverse_source: bool = False
    uniform_init: float | None = field(default=None, metadata={"gt": 0})
    unmasked_padding: int = field(default=0, metadata={"ge": 0})

    def __post_init__(self) -> None:
        if self.bidirectional and self.units % 2:
            raise UserError(f"model.units is {self.units}, and a bidirectional encoder needs an even number.")

    @property
    def embedding_sizes(self) -> dict[str, int]:
        return {"source": self.embedding, "target": self.target_embedding or self.embedding}
