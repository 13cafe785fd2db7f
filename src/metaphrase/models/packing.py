"""Moving between padded sentences [R, T, H] and their real tokens alone [N, H]."""

from typing import Any

import torch
from torch import Tensor

from metaphrase.hardware import ROW_MULTIPLE


class Packing:
    """Padding is kept where there is little or no `lengths` are known, and on a GPU, where it costs next to nothing."""

    def __init__(self, tokens: Tensor, lengths: Tensor | None) -> None:
        self.shape, self.places = tokens.shape, None
        if lengths is None or not tokens.is_cpu:
            return
        count = -(-int(lengths.sum()) // ROW_MULTIPLE) * ROW_MULTIPLE
        if count < tokens.numel():
            order = (torch.arange(tokens.size(1)) >= lengths[:, None]).flatten().argsort(stable=True)
            self.places, self.rows = order[:count], order.argsort()

    def pack(self, padded: Tensor) -> Tensor:
        return padded if self.places is None else _Pack.apply(padded.flatten(0, 1), self)

    def unpack(self, packed: Tensor) -> Tensor:
        """Padding comes back with arbitrary values, which nothing may depend on."""
        return packed if self.places is None else _Unpack.apply(packed, self).unflatten(0, self.shape)


# Each direction is the other's gradient, so both copy whole rows; torch's own gradient would scatter.
class _Pack(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, padded: Tensor, packing: Any) -> Tensor:
        context.rows = packing.rows
        return padded.index_select(0, packing.places)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        with_zeros = torch.nn.functional.pad(gradients[0], (0, 0, 0, 1))
        return with_zeros.index_select(0, context.rows.clamp(max=len(gradients[0]))), None


class _Unpack(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, packed: Tensor, packing: Any) -> Tensor:
        context.places = packing.places
        return packed.index_select(0, packing.rows.clamp(max=len(packed) - 1))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return gradients[0].index_select(0, context.places), None
