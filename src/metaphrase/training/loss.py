"""Cross-entropy on real tokens, and the L1 and L2 penalties."""

from typing import Any

import torch
from torch import Tensor

from metaphrase.hardware import ROW_MULTIPLE
from metaphrase.models.interface import Network, shifted
from metaphrase.training.batches import Batch
from metaphrase.training.settings import TrainSettings


def token_logits(network: Network, batch: Batch, teacher_forcing: float = 1.0) -> tuple[Tensor, Tensor]:
    """Labels [N] of the batch's counted tokens, and their logits, followed by a few rows of filling."""
    state, inputs = network.encode(batch.source), shifted(batch.target)
    if teacher_forcing < 1:
        # Scheduled sampling in two passes, which keeps the decoder's calls fused.
        with torch.no_grad(), torch.autocast(inputs.device.type, enabled=False):
            guesses = network.predict(network.encode(batch.source), inputs).output.argmax(-1)
        inputs = torch.where(torch.rand(inputs.shape, device=inputs.device) < teacher_forcing, inputs, shifted(guesses))
    features = network.decode(state, inputs).output.flatten(0, 1).index_select(0, batch.counted)
    features = torch.nn.functional.pad(features, (0, 0, 0, -len(features) % ROW_MULTIPLE))
    return network.output(features), batch.target.flatten()[batch.counted]


def cross_entropy(logits: Tensor, labels: Tensor, smoothing: float = 0, consistency: float = 0) -> Tensor:
    """Summed over the labels. Rows of logits beyond them are ignored.

    Label smoothing and `consistency` act on the gradient alone, so the value stays comparable between runs. With
    `consistency` the two halves of the rows are one batch under two dropouts, each pulled towards the other (R-Drop).
    """
    return _CrossEntropy.apply(logits, labels[:, None], smoothing, consistency)


class _CrossEntropy(torch.autograd.Function):
    """Forms its own gradient in the logits' precision: torch's would make several fp32 copies of [N, V]."""

    @staticmethod
    def forward(context: Any, logits: Tensor, labels: Tensor, smoothing: float, consistency: float) -> Tensor:
        log_probabilities = logits.log_softmax(-1, dtype=logits.dtype)
        of_labels = log_probabilities.gather(1, labels)
        # expm1, because in bf16 a probability near 1 has too few digits to subtract 1 from.
        gradient = log_probabilities.exp_().scatter_(1, labels, (of_labels.expm1() + smoothing).to(logits.dtype))
        if smoothing:
            gradient -= smoothing / logits.size(1)
        if consistency:
            first, second = gradient[: len(labels)].chunk(2)
            difference = first - second
            first.add_(difference, alpha=consistency)
            second.sub_(difference, alpha=consistency)
        gradient[len(labels) :] = 0
        context.gradient = gradient
        return -of_labels.float().sum()

    @staticmethod
    def backward(context: Any, *scales: Tensor) -> tuple[Tensor, None, None, None]:
        return context.gradient.mul_(scales[0]), None, None, None


@torch.no_grad()
def add_penalty_gradients(network: Network, settings: TrainSettings) -> None:
    """As if the loss held strength × Σ|w| or strength × Σw², which is how Keras defines them."""
    if settings.penalty == "none":
        return
    for parameters, strength in zip(network.penalised(), (settings.weight_penalty, settings.bias_penalty), strict=True):
        for parameter in parameters:
            assert parameter.grad is not None
            parameter.grad.add_(parameter.sign() if settings.penalty == "l1" else 2 * parameter, alpha=strength)
