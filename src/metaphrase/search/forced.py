"""What a model makes of a given translation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from metaphrase.models.interface import Model, shifted
from metaphrase.search.batching import in_batches
from metaphrase.text.padding import padded
from metaphrase.text.tokenizer import PAD

BATCH_TOKENS = 1000


@dataclass(frozen=True)
class Forced:
    log_probability: float
    tokens: int
    first_choices: int  # tokens that the model, too, would have put there


def force(
    model: Model, sources: Sequence[list[int]], targets: Sequence[list[int]], device: torch.device
) -> list[Forced]:
    @torch.inference_mode()
    def score(group: list[int]) -> list[Forced]:
        # An n-best list has one source for many targets, which is encoded once.
        source, rows = padded([sources[index] for index in group]).to(device).unique(dim=0, return_inverse=True)
        target = padded([targets[index] for index in group]).to(device)
        log_probabilities = model.predict(model.encode(source).select(rows, rows), shifted(target)).output
        of_target = log_probabilities.gather(2, target[..., None])[..., 0]
        is_real = target != PAD
        totals = of_target.masked_fill(~is_real, 0).sum(1).tolist()
        hits = ((of_target == log_probabilities.amax(-1)) & is_real).sum(1).tolist()
        return [Forced(total, len(targets[i]), hit) for i, total, hit in zip(group, totals, hits, strict=True)]

    return in_batches(score, targets, BATCH_TOKENS, side_by_side=device.type == "cpu")


def perplexity(forced: Sequence[Forced]) -> float:
    loss = -sum(each.log_probability for each in forced) / sum(each.tokens for each in forced)
    return math.exp(min(loss, 700))  # a diverged model must not overflow


def teacher_forced_accuracy(forced: Sequence[Forced]) -> float:
    return sum(each.first_choices for each in forced) / sum(each.tokens for each in forced)
