"""What a model makes of a given translation."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from metaphrase.models.interface import Model, shifted
from metaphrase.text.padding import by_length, padded
from metaphrase.text.tokenizer import PAD

BATCH_TOKENS = 1000


@dataclass(frozen=True)
class Forced:
    log_probability: float
    tokens: int
    first_choices: int  # tokens that the model, too, would have put there


@torch.inference_mode()
def force(
    model: Model, sources: Sequence[list[int]], targets: Sequence[list[int]], device: torch.device
) -> list[Forced]:
    results: dict[int, Forced] = {}
    for group in by_length([len(ids) for ids in targets], BATCH_TOKENS):
        # An n-best list has one source for many targets, which is encoded once.
        source, rows = padded([sources[index] for index in group]).to(device).unique(dim=0, return_inverse=True)
        target = padded([targets[index] for index in group]).to(device)
        log_probabilities = model.predict(model.encode(source).select(rows, rows), shifted(target)).output
        of_target = log_probabilities.gather(2, target[..., None])[..., 0]
        is_real = target != PAD
        totals = of_target.masked_fill(~is_real, 0).sum(1).tolist()
        hits = ((of_target == log_probabilities.amax(-1)) & is_real).sum(1).tolist()
        results |= {i: Forced(total, len(targets[i]), hit) for i, total, hit in zip(group, totals, hits, strict=True)}
    return [results[index] for index in range(len(targets))]
