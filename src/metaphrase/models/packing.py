"""Moving between padded sentences [R, T, H] and their real tokens alone [N, H]."""

from typing import Any

import torch
from torch import Tensor

from metaphrase.hardware import ROW_MULTIPLE


class Packing:
    def __init__(self, is_real: Tensor, enabled: bool) -> None:
        self.shape, self.places = is_real.shape, None
        if enabled:
            order = (~is_real).flatten().argsort(stable=True)
            count = int(is_real.sum())
            self.places = order[: count + -count % ROW_MULTIPLE]
            # Padding that is left out points at one extra row of zeros.
            self.rows = order.argsort().clamp(max=len(self.places))

    def pack(self, padded: Tensor) -> Tensor:
        flat = padded.flatten(0, 1)
        return flat if self.places is None else _Move.apply(flat, self, True)

    def unpack(self, packed: Tensor) -> Tensor:
        return (packed if self.places is None else _Move.apply(packed, self, False)).unflatten(0, self.shape)

    def move(self, tensor: Tensor, to_packed: bool) -> Tensor:
        assert self.places is not None
        if to_packed:
            return tensor.index_select(0, self.places)
        return torch.cat([tensor, torch.zeros_like(tensor[:1])]).index_select(0, self.rows)


class _Move(torch.autograd.Function):
    """Each direction is the other's gradient, so both copy whole rows; torch's own gradient would scatter."""

    @staticmethod
    def forward(context: Any, tensor: Tensor, packing: Packing, to_packed: bool) -> Tensor:
        context.packing, context.to_packed = packing, to_packed
        return packing.move(tensor, to_packed)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return context.packing.move(gradients[0], not context.to_packed), None, None
