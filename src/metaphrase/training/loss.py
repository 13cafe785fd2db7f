"""Cross-entropy on real tokens, the L1 and L2 penalties, and clipping."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from metaphrase.hardware import ROW_MULTIPLE
from metaphrase.models.interface import Network, shifted
from metaphrase.training.batches import Batch
from metaphrase.training.settings import TrainSettings

# A CPU works on so many rows of logits at a time, which then stay in its cache.
CHUNK_ROWS = 384


class Passes(nn.Module):
    """The decoder's features [B, T, H] for a batch and the decoder's inputs."""

    def __init__(self, network: Network, batch: Batch) -> None:
        super().__init__()
        self.network, self.lengths = network, (batch.source_lengths, batch.target_lengths)

    def forward(self, source: Tensor, inputs: Tensor) -> Tensor:
        return self.network.decode(self.network.encode(source, self.lengths[0]), inputs, self.lengths[1]).output


def token_features(
    network: Network,
    batch: Batch,
    teacher_forcing: float = 1.0,
    graphs: Callable[[Network, Batch, Tensor], Tensor] | None = None,
) -> tuple[Tensor, Tensor]:
    """Features [N, H] and labels [N] of the batch's counted tokens."""
    inputs = shifted(batch.target)
    if teacher_forcing < 1:
        # Scheduled sampling in two passes, which keeps the decoder's calls fused.
        with torch.no_grad(), torch.autocast(inputs.device.type, enabled=False):
            guesses = network.predict(network.encode(batch.source, batch.source_lengths), inputs).output.argmax(-1)
        inputs = torch.where(torch.rand(inputs.shape, device=inputs.device) < teacher_forcing, inputs, shifted(guesses))
    features = graphs(network, batch, inputs) if graphs else Passes(network, batch)(batch.source, inputs)
    return features.flatten(0, 1).index_select(0, batch.counted), batch.target.flatten()[batch.counted]


def cross_entropy(
    output: nn.Linear,
    features: Tensor,
    labels: Tensor,
    smoothing: float = 0,
    consistency: float = 0,
    dtype: torch.dtype | None = None,
) -> Tensor:
    """Of `output(features)`, in `dtype`, summed over the labels.

    Label smoothing and `consistency` act on the gradient alone, so the value stays comparable between runs. With
    `consistency` the two halves of the rows are one batch under two dropouts, each pulled towards the other (R-Drop).
    """
    if consistency:  # each token's two copies side by side, so that no chunk parts them
        features, labels = (each.unflatten(0, (2, -1)).transpose(0, 1).flatten(0, 1) for each in (features, labels))
    features = nn.functional.pad(features.to(dtype), (0, 0, 0, -len(features) % ROW_MULTIPLE))
    return _CrossEntropy.apply(features, output.weight, output.bias, labels[:, None], smoothing, consistency)


class _CrossEntropy(torch.autograd.Function):
    """Forms its gradients as it goes, and so keeps no logits. torch would make several fp32 copies of [N, V]."""

    @staticmethod
    def forward(
        context: Any, features: Tensor, weight: Tensor, bias: Tensor, labels: Tensor, *options: float
    ) -> Tensor:
        rows = CHUNK_ROWS if features.is_cpu else len(features)
        of_features, of_weight, of_bias = context.gradients = [torch.zeros_like(x) for x in (features, weight, bias)]
        weight, bias, losses = weight.to(features.dtype), bias.to(features.dtype), []
        for own, own_labels, of_own in zip(
            *(each.split(rows) for each in (features, labels, of_features)), strict=True
        ):
            loss, gradient = _loss_and_gradient(torch.addmm(bias, own, weight.T), own_labels, *options)
            losses.append(loss)
            torch.mm(gradient, weight, out=of_own)
            of_bias += gradient.sum(0)
            if of_weight.dtype == own.dtype:
                of_weight.addmm_(gradient.T, own)
            else:
                of_weight += gradient.T @ own
        return torch.stack(losses).sum()

    @staticmethod
    def backward(context: Any, *scales: Tensor) -> tuple[Tensor | None, ...]:
        return *(each.mul_(scales[0]) for each in context.gradients), None, None, None


def _loss_and_gradient(logits: Tensor, labels: Tensor, smoothing: float, consistency: float) -> tuple[Tensor, Tensor]:
    """Rows of logits beyond the labels are filling."""
    log_probabilities = logits.log_softmax(-1, dtype=logits.dtype)
    of_labels = log_probabilities.gather(1, labels)
    # expm1, because in bf16 a probability near 1 has too few digits to subtract 1 from.
    gradient = log_probabilities.exp_().scatter_(1, labels, (of_labels.expm1() + smoothing).to(logits.dtype))
    if smoothing:
        gradient -= smoothing / logits.size(1)
    if consistency:
        first, second = gradient[0::2], gradient[1::2]
        difference = first - second
        first.add_(difference, alpha=consistency)
        second.sub_(difference, alpha=consistency)
    gradient[len(labels) :].zero_()
    return -of_labels.float().sum(), gradient


@torch.no_grad()
def add_penalty_gradients(network: Network, settings: TrainSettings) -> None:
    """As if the loss held strength × Σ|w| or strength × Σw², which is how Keras defines them."""
    if settings.penalty == "none":
        return
    for parameters, strength in zip(network.penalised(), (settings.weight_penalty, settings.bias_penalty), strict=True):
        for parameter in parameters:
            assert parameter.grad is not None
            parameter.grad.add_(parameter.sign() if settings.penalty == "l1" else 2 * parameter, alpha=strength)


def clip_gradients(network: Network, most: float) -> None:
    parameters = [each for each in network.parameters() if each.grad is not None]
    norm = nn.utils.get_total_norm([each.grad for each in parameters if each.grad is not None])
    if not (norm.is_cpu and norm <= most):  # a GPU is not asked, since the answer would have to be waited for
        nn.utils.clip_grads_with_norm_(parameters, most, norm)
