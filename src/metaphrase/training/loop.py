"""The training loop, for every network."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from metaphrase.console import progress_bar, say
from metaphrase.errors import UserError
from metaphrase.hardware import Hardware
from metaphrase.models.interface import Network
from metaphrase.training import processes
from metaphrase.training.batches import Examples
from metaphrase.training.checkpoint import Checkpoint, Position
from metaphrase.training.loss import token_features
from metaphrase.training.optimizers import learning_rate
from metaphrase.training.settings import TrainSettings
from metaphrase.training.update import Update
from metaphrase.training.variation import Variation

History = list[dict[str, float]]
STEPS_BETWEEN_READINGS = 50


@dataclass(frozen=True)
class TrainingRecord:
    seconds: float
    tokens: int
    kept_epoch: int
    history: History


class Trainer:
    def __init__(self, network: Network, settings: TrainSettings, hardware: Hardware, seed: int) -> None:
        self.network, self.settings, self.hardware, self.seed = network, settings, hardware, seed
        self.update = Update(network, settings, hardware)
        self._unread: list[tuple[Tensor, int]] = []  # each step's loss and tokens

    def fit(
        self,
        train: Variation,
        valid: Examples,
        checkpoint_path: Path | None = None,
        on_epoch: Callable[[History], None] = lambda history: None,
    ) -> TrainingRecord:
        """Leave the best weights in the network; with no validation pairs or no patience, the last."""
        settings = self.settings
        checkpoint = Checkpoint(checkpoint_path, self.network, self.update.optimizers)
        position = checkpoint.restore()
        assert settings.epochs is not None
        per_epoch = train.plain.batches_per_epoch(settings)
        steps = math.ceil(settings.epochs * per_epoch)
        if position.step:
            say(f"Resuming at step {position.step:,} of {steps:,}")
        started = time.perf_counter() - position.seconds
        with progress_bar() as bar:
            task = bar.add_task("training", total=steps)
            while position.step < steps and not self._is_out_of_patience(position):
                epoch, done = divmod(position.step, per_epoch)
                self.network.train()
                examples = train.for_epoch(epoch)
                plan = examples.plan(settings, per_epoch, (self.seed, epoch))
                for indices in plan[done:][: steps - position.step]:
                    if checkpoint.is_due() or len(self._unread) >= STEPS_BETWEEN_READINGS:
                        self._read_losses(position)
                        position.seconds = time.perf_counter() - started
                        checkpoint.save_if_due(position)
                    rate = learning_rate(settings, position.step / per_epoch)
                    loss = self.update(examples, indices, rate, (self.seed, position.step))
                    tokens = int(examples.target_lengths[indices].sum())
                    self._unread.append((loss, tokens))
                    position.step, position.tokens = position.step + 1, position.tokens + tokens
                    self._average(position, steps)
                    bar.update(task, completed=position.step, description=f"epoch {epoch + 1}")
                self._end_epoch(position, valid)
                on_epoch(position.history)
        if position.best_weights:
            self.network.load_state_dict(position.best_weights)
        elif position.average:
            torch._foreach_copy_([each.data for each in self.network.parameters()], position.average)
        kept_epoch = position.best_epoch or len(position.history)
        return TrainingRecord(time.perf_counter() - started, position.tokens, kept_epoch, position.history)

    def _average(self, position: Position, steps: int) -> None:
        """The plain mean of the weights after each of the last steps."""
        count = position.step - round(steps * (1 - self.settings.averaging))
        if count < 1:
            return
        weights = [each.detach() for each in self.network.parameters()]
        if count == 1:
            position.average = [each.clone() for each in weights]
        else:
            position.average = [each.to(self.hardware.device) for each in position.average]
            torch._foreach_lerp_(position.average, weights, 1 / count)

    def _read_losses(self, position: Position) -> None:
        """Not after every step, since reading waits for a GPU; but before every checkpoint."""
        losses, self._unread = self._unread, []
        for loss, tokens in losses:
            position.epoch_loss += float(loss) * tokens
            position.epoch_tokens += tokens
        # The last step's loss was taken before it changed the weights.
        weights = nn.utils.get_total_norm(list(self.network.parameters()))
        if not math.isfinite(position.epoch_loss + float(weights.detach())):
            raise UserError(
                f"By step {position.step:,} the loss or the weights are no longer finite. "
                "Lower train.learning_rate, or set train.clip_norm."
            )

    def _end_epoch(self, position: Position, valid: Examples) -> None:
        self._read_losses(position)
        figures = {"train_loss": position.epoch_loss / position.epoch_tokens}
        position.epoch_loss, position.epoch_tokens = 0.0, 0
        if len(valid):
            found = processes.from_leader(() if processes.rank() else self._validate(valid))
            figures["valid_loss"], figures["valid_teacher_forced_accuracy"] = found
        position.history.append(figures)
        say(f"epoch {len(position.history):3}  " + "  ".join(f"{name} {value:.3f}" for name, value in figures.items()))
        if len(valid) and self.settings.patience:
            by_loss = self.settings.monitor == "loss"
            value = figures["valid_loss"] if by_loss else -figures["valid_teacher_forced_accuracy"]
            if value < position.best_value:
                position.best_value, position.best_epoch = value, len(position.history)
                position.best_weights = {name: each.clone() for name, each in self.network.state_dict().items()}

    def _is_out_of_patience(self, position: Position) -> bool:
        patience = self.settings.patience or math.inf
        return bool(position.best_epoch) and len(position.history) - position.best_epoch >= patience

    @torch.no_grad()
    def _validate(self, valid: Examples) -> tuple[float, ...]:
        """The loss and the accuracy."""
        self.network.eval()
        totals = torch.zeros(2, device=self.hardware.device)
        with self.hardware.autocast():
            for indices in valid.plan(self.settings, valid.batches_per_epoch(self.settings), (0,)):
                features, labels = token_features(self.network, valid.batch(indices, self.hardware.device))
                logits = self.network.output(features).float()
                summed = nn.functional.cross_entropy(logits, labels, reduction="sum")
                totals += torch.stack([summed, (logits.argmax(-1) == labels).sum()])
        return tuple((totals / int(valid.target_lengths.sum())).tolist())
