"""Dropout that draws few random numbers."""

from functools import lru_cache

import torch
from torch import Tensor, nn

SMALLEST_POOL = 1 << 21


class PooledDropout(nn.Module):
    """Each mask is a slice, from a random place, of one long mask. On a CPU, drawing costs more than a product."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, inputs: Tensor) -> Tensor:
        return inputs * self._mask(inputs) if self.training and self.rate else inputs

    def relu_(self, inputs: Tensor) -> Tensor:
        """`self(relu(inputs))` in place, which keeps one tensor for the backward pass and not two."""
        return (inputs.mul_(self._mask(inputs)) if self.training and self.rate else inputs).relu_()

    def add(self, residual: Tensor, inputs: Tensor) -> Tensor:
        """`residual + self(inputs)` in one pass."""
        return torch.addcmul(residual, inputs, self._mask(inputs)) if self.training and self.rate else residual + inputs

    def _mask(self, inputs: Tensor) -> Tensor:
        if not inputs.is_cpu:
            return nn.functional.dropout(torch.ones_like(inputs), self.rate)
        pool = _pool(max(SMALLEST_POOL, 2 << inputs.numel().bit_length()), self.rate, inputs.dtype)
        start = int(torch.randint(len(pool) - inputs.numel(), ()))
        return pool[start : start + inputs.numel()].view(inputs.shape)


@lru_cache(maxsize=8)
def _pool(size: int, rate: float, dtype: torch.dtype) -> Tensor:
    # From a generator of its own, so that a resumed training has the same pool.
    kept = torch.rand(size, generator=torch.Generator().manual_seed(0)) >= rate
    return (kept / (1 - rate)).to(dtype)
