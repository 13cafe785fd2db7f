"""The `model` settings. The defaults are those of model folders that lack a key, so they never change."""

import math
from dataclasses import dataclass, field
from typing import Literal

from metaphrase.errors import UserError

DEVICES, PRECISIONS = r"^(auto|cpu|cuda(:\d+)?)$", r"^(auto|fp32|bf16)$"
# For a recipe that leaves model.units null.
TUNED_UNITS = {"transformer": 192, "recurrent": 320}
# A recurrent network is at its best after fewer epochs than a Transformer.
SHARE_OF_EPOCHS = {"recurrent": 0.6}


@dataclass(frozen=True)
class ModelSettings:
    name: str = "seq2seq"
    architecture: Literal["recurrent", "transformer", "pretrained", "memory"] = "recurrent"
    cell: Literal["lstm", "gru"] = "lstm"
    # The decoder's width. A bidirectional encoder has half of it in each direction.
    units: int = field(default=256, metadata={"ge": 2})
    layers: int = field(default=1, metadata={"ge": 1})
    decoder_layers: int | None = field(default=None, metadata={"ge": 1})
    heads: int = field(default=4, metadata={"ge": 1})
    feed_forward: int = field(default=512, metadata={"ge": 1})
    tie_embeddings: bool = False
    embedding: int = field(default=100, metadata={"ge": 2})
    target_embedding: int | None = field(default=None, metadata={"ge": 2})
    bidirectional: bool = False
    attention: Literal["none", "dot", "additive"] = "none"
    feed_attention: bool = True
    context_layer: bool = False
    copy_gate: bool = False
    dropout: float | None = field(default=0.0, metadata={"ge": 0, "lt": 1})
    reverse_source: bool = False
    uniform_init: float | None = field(default=None, metadata={"gt": 0})
    unmasked_padding: int = field(default=0, metadata={"ge": 0})
    checkpoint: str | None = None
    prompt: str | None = None

    def __post_init__(self) -> None:
        if (self.architecture == "pretrained") != bool(self.checkpoint):
            raise UserError("model.checkpoint goes with model=pretrained, which needs it.")
        if self.bidirectional and self.units % 2:
            raise UserError(f"model.units is {self.units}, and a bidirectional encoder needs an even number.")
        if self.architecture == "transformer" and self.units % math.lcm(2, self.heads):
            raise UserError(f"model.units is {self.units}, and must be even and a multiple of model.heads.")

    @property
    def embedding_sizes(self) -> dict[str, int]:
        if self.architecture == "transformer":
            return {"source": self.units, "target": self.units}
        if self.tie_embeddings:
            return {"source": self.embedding, "target": self.embedding}
        return {"source": self.embedding, "target": self.target_embedding or self.embedding}
