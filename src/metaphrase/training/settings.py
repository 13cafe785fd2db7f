"""The `train` and `augment` settings."""

from dataclasses import dataclass, field
from typing import Literal

from metaphrase.errors import UserError

# Adam's is the thesis's. It gives none for the others, so they were chosen on Tatoeba's validation part.
LEARNING_RATES = {"adam": 0.01, "sgd": 1.0, "rmsprop": 0.003, "muon": 0.007}


@dataclass(frozen=True)
class TrainSettings:
    epochs: float | None = field(default=12, metadata={"ge": 0})
    effort: float = field(default=1.0, metadata={"gt": 0})
    batch_size: int | None = field(default=64, metadata={"ge": 1})
    batch_tokens: int | None = field(default=None, metadata={"ge": 1})
    optimizer: Literal["adam", "sgd", "rmsprop", "muon"] = "adam"
    learning_rate: float | None = field(default=None, metadata={"gt": 0})
    momentum: float = field(default=0.9, metadata={"ge": 0, "lt": 1})
    beta2: float = field(default=0.999, metadata={"ge": 0, "lt": 1})
    schedule: Literal["constant", "halving", "linear", "inverse_root"] = "constant"
    warm_up: float = field(default=0.05, metadata={"gt": 0, "lt": 1})
    halve_after: float = field(default=5, metadata={"ge": 0})
    clip_norm: float | None = field(default=None, metadata={"gt": 0})
    loss_per: Literal["token", "sentence"] = "token"
    penalty: Literal["none", "l1", "l2"] = "none"
    weight_penalty: float = field(default=0.001, metadata={"ge": 0})
    bias_penalty: float = field(default=0.0, metadata={"ge": 0})
    weight_decay: float = field(default=0.0, metadata={"ge": 0})
    label_smoothing: float = field(default=0.0, metadata={"ge": 0, "lt": 1})
    consistency: float = field(default=0.0, metadata={"ge": 0})
    hints: int = field(default=0, metadata={"ge": 0})
    word_swap: float = field(default=0.0, metadata={"ge": 0, "le": 0.9})
    averaging: float = field(default=0.0, metadata={"ge": 0, "le": 1})
    teacher_forcing: float = field(default=1.0, metadata={"ge": 0, "le": 1})
    patience: int | None = field(default=3, metadata={"ge": 0})
    monitor: Literal["loss", "accuracy"] = "loss"
    freeze_vectors: bool = False
    cuda_graphs: bool = False
    start_from: str | None = None
    members: int = field(default=1, metadata={"ge": 1})
    partner: str | None = None
    minutes: float | None = field(default=None, metadata={"gt": 0})
    unmasked_padding: int = field(default=0, metadata={"ge": 0})

    def __post_init__(self) -> None:
        if self.learning_rate is None:
            object.__setattr__(self, "learning_rate", LEARNING_RATES[self.optimizer])
        if self.partner and self.start_from:
            raise UserError("train.start_from fits one architecture. Name it too, as in model=transformer.")
        if self.averaging and self.patience:
            raise UserError("train.patience keeps one epoch's weights, so it needs train.averaging=0.")

    @property
    def copies(self) -> int:
        """Of each pair in a batch."""
        return 2 if self.consistency else 1


@dataclass(frozen=True)
class AugmentSettings:
    synonym_list: str | None = None
    synonym_vectors: str | None = None
    synonym_share: float = field(default=0.3, metadata={"gt": 0, "le": 1})
    monolingual: str | None = None

    @property
    def files(self) -> dict[str, str]:
        return {key: value for key, value in vars(self).items() if isinstance(value, str)}
