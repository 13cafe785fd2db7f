"""Running a recurrent layer step by step in training, with little waste."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

Product = Callable[[Tensor], Tensor]


def longest_from_here(lengths: Tensor) -> Tensor:
    return lengths.flip(0).cummax(0).values.flip(0)


class Steps:
    """How many of the first rows each step needs. A batch has its longest targets first, so the number falls."""

    def __init__(self, inputs: Tensor, lengths: Tensor | None) -> None:
        self.shape = rows, steps = inputs.shape[:2]
        self.rows, self.places = [rows] * steps, None
        if lengths is not None and inputs.is_cpu:  # on a GPU, rows cost nothing and slices do
            is_needed = longest_from_here(lengths) > torch.arange(steps)[:, None]  # [T, R]
            self.rows = is_needed.sum(1).tolist()
            self.places = torch.arange(rows * steps).view(rows, steps).T[is_needed]

    def joined(self, padded: Tensor) -> Tensor:
        """[R, T, X] as the needed rows of one step after another."""
        if self.places is None:
            return padded.transpose(0, 1).flatten(0, 1)
        return padded.flatten(0, 1).index_select(0, self.places)

    def padded(self, by_step: Sequence[Tensor]) -> Tensor:
        if self.places is None:
            return torch.stack(tuple(by_step), 1)
        joined = torch.cat(tuple(by_step))
        return (
            joined.new_zeros(self.shape.numel(), joined.size(1))
            .index_add(0, self.places, joined)
            .unflatten(0, self.shape)
        )


def repeated_product(weight: Tensor, dtype: torch.dtype) -> Product:
    """`x @ weight.T` for use in a loop. The weight's gradient is one large product, not a small one a step."""
    weight = weight.to(dtype)
    if not (weight.requires_grad and torch.is_grad_enabled()):
        return lambda inputs: inputs @ weight.T
    tape: list[tuple[Tensor, Tensor]] = []
    anchor = _GatherGradient.apply(weight, tape)
    return lambda inputs: _StepProduct.apply(inputs.to(dtype), anchor, tape)


class _GatherGradient(torch.autograd.Function):
    """Every step depends on this node, so its backward pass runs after all of theirs."""

    @staticmethod
    def forward(context: Any, weight: Tensor, tape: list[tuple[Tensor, Tensor]]) -> Tensor:
        context.tape = tape
        context.set_materialize_grads(False)
        return weight.view_as(weight)

    @staticmethod
    def backward(context: Any, *_: Tensor) -> tuple[Tensor, None]:
        inputs, gradients = zip(*context.tape, strict=True)
        return torch.cat(gradients).T @ torch.cat(inputs), None


class _StepProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, tape: list[tuple[Tensor, Tensor]]) -> Tensor:
        context.tape = tape
        context.save_for_backward(inputs, weight)
        return inputs @ weight.T

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        inputs, weight = context.saved_tensors
        context.tape.append((inputs.detach().flatten(0, -2), gradients[0].flatten(0, -2)))
        return gradients[0] @ weight, None, None
