"""Dropout that draws few random numbers."""

import torch
from torch import Tensor, nn

SMALLEST_POOL = 1 << 22


class PooledDropout(nn.Module):
    """Each mask is a slice, from a random place, of one long mask. On a CPU, drawing costs more than a product."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self.pools: dict[tuple[int, torch.dtype], Tensor] = {}

    def forward(self, inputs: Tensor) -> Tensor:
        if not (self.training and self.rate and inputs.is_cpu):
            return nn.functional.dropout(inputs, self.rate, self.training)
        size = max(SMALLEST_POOL, 2 << inputs.numel().bit_length())
        if (size, inputs.dtype) not in self.pools:
            # From a generator of its own, so that a resumed training has the same pool.
            kept = torch.rand(size, generator=torch.Generator().manual_seed(0)) >= self.rate
            self.pools[size, inputs.dtype] = (kept / (1 - self.rate)).to(inputs.dtype)
        start = int(torch.randint(size - inputs.numel(), ()))
        return inputs * self.pools[size, inputs.dtype][start : start + inputs.numel()].view(inputs.shape)
