"""All that a training needs to go on exactly where it stopped."""

import io
import math
import time
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor, nn

from metaphrase.files import replacing
from metaphrase.training import processes

SECONDS_BETWEEN_SAVES = 30.0


@dataclass
class Position:
    """How far a training has come."""

    step: int = 0
    seconds: float = 0.0
    tokens: int = 0
    epoch_loss: float = 0.0
    epoch_tokens: int = 0
    history: list[dict[str, float]] = field(default_factory=list)
    best_value: float = math.inf
    best_epoch: int = 0
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    average: list[Tensor] = field(default_factory=list)


class Checkpoint:
    def __init__(self, path: Path | None, network: nn.Module, optimizers: list[torch.optim.Optimizer]) -> None:
        self.path, self.network, self.optimizers = path, network, optimizers
        self.due_at = time.monotonic() + SECONDS_BETWEEN_SAVES

    def restore(self) -> Position:
        packed = processes.from_leader(self.path.read_bytes() if self.path and self.path.exists() else None)
        if not packed:
            return Position()
        saved = torch.load(io.BytesIO(packed), map_location="cpu", weights_only=True)
        self.network.load_state_dict(saved["network"])
        for optimizer, state in zip(self.optimizers, saved["optimizers"], strict=True):
            optimizer.load_state_dict(state)
        return Position(**saved["position"])

    def is_due(self) -> bool:
        return self.path is not None and time.monotonic() >= self.due_at

    def save_if_due(self, position: Position) -> None:
        if not (self.path and self.is_due()):
            return
        started = time.monotonic()
        saved = {
            "network": self.network.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
            "position": vars(position),
        }
        # Through memory, since torch's own writer reports a full disk as an internal error.
        packed = io.BytesIO()
        torch.save(saved, packed)
        with replacing(self.path) as draft:
            draft.write_bytes(packed.getbuffer())
        # A large model is saved less often, so that saving takes a small share of the time.
        self.due_at = time.monotonic() + SECONDS_BETWEEN_SAVES * max(1, time.monotonic() - started)
