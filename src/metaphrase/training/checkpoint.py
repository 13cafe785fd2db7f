"""All that a training needs to go on exactly where it stopped."""

import io
import math
import time
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor, nn

from metaphrase.files import replacing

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
        self.device = next(network.parameters()).device
        self.due_at = time.monotonic() + SECONDS_BETWEEN_SAVES

    def restore(self) -> Position:
        if self.path is None or not self.path.exists():
            return Position()
        saved = torch.load(self.path, map_location="cpu", weights_only=True)
        self.network.load_state_dict(saved["network"])
        for optimizer, state in zip(self.optimizers, saved["optimizers"], strict=True):
            optimizer.load_state_dict(state)
        torch.set_rng_state(saved["random"])
        if saved["cuda_random"] is not None and self.device.type == "cuda":
            torch.cuda.set_rng_state(saved["cuda_random"], self.device)
        return Position(**saved["position"])

    def save_if_due(self, position: Position) -> None:
        if self.path is None or (started := time.monotonic()) < self.due_at:
            return
        saved = {
            "network": self.network.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
            "random": torch.get_rng_state(),
            "cuda_random": torch.cuda.get_rng_state(self.device) if self.device.type == "cuda" else None,
            "position": vars(position),
        }
        # Through memory, since torch's own writer reports a full disk as an internal error.
        packed = io.BytesIO()
        torch.save(saved, packed)
        with replacing(self.path) as draft:
            draft.write_bytes(packed.getbuffer())
        # A large model is saved less often, so that saving takes a small share of the time.
        self.due_at = time.monotonic() + SECONDS_BETWEEN_SAVES * max(1, time.monotonic() - started)
