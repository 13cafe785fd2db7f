"""LSTM and GRU layers with one kind of state, run over a whole sequence in a fused call or step by step."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

Carry = tuple[Tensor, ...]  # each [R, H]: the hidden state, then an LSTM's cell state


class RecurrentLayer(nn.Module):
    rnn: nn.RNNBase
    carried: int

    def forward(
        self, inputs: Tensor, carry: Carry | None = None, lengths: Tensor | None = None
    ) -> tuple[Tensor, Carry]:
        """Outputs [R, T, H] and the last carry. With `lengths`, on the CPU, padding reaches neither."""
        # cuDNN's recurrent layers may autocast to fp16, which would need loss scaling, so on a GPU they stay fp32.
        dtype = torch.float32 if inputs.is_cuda else None
        start: Any = carry and tuple(part[None].to(dtype=dtype).contiguous() for part in carry)
        if start and self.carried == 1:
            start = start[0]
        inputs = inputs.to(dtype=dtype)
        with torch.autocast("cuda", enabled=False) if inputs.is_cuda else nullcontext():
            if lengths is None:
                outputs, last = self.rnn(inputs, start)
            else:
                packed, last = self.rnn(pack_padded_sequence(inputs, lengths, True, enforce_sorted=False), start)
                outputs, _ = pad_packed_sequence(packed, batch_first=True, total_length=inputs.size(1))
        parts = last if self.carried > 1 else (last,)
        return outputs, tuple(part.transpose(0, 1).flatten(1) for part in parts)

    def update(self, from_input: Tensor, from_hidden: Tensor, carry: Carry) -> Carry:
        """One step, from the gates' two affine parts."""
        raise NotImplementedError


class LSTMLayer(RecurrentLayer):
    carried = 2

    def __init__(self, inputs: int, units: int, bidirectional: bool = False) -> None:
        super().__init__()
        self.rnn = nn.LSTM(inputs, units, batch_first=True, bidirectional=bidirectional)
        for name, bias in self.rnn.named_parameters():
            if name.startswith("bias_hh"):
                nn.init.ones_(bias[units : 2 * units])  # the forget gate starts open

    def update(self, from_input: Tensor, from_hidden: Tensor, carry: Carry) -> Carry:
        admit, forget, candidate, emit = (from_input + from_hidden).chunk(4, -1)
        cell = torch.addcmul(forget.sigmoid() * carry[1], admit.sigmoid(), candidate.tanh())
        return emit.sigmoid() * cell.tanh(), cell


class GRULayer(RecurrentLayer):
    carried = 1

    def __init__(self, inputs: int, units: int, bidirectional: bool = False) -> None:
        super().__init__()
        self.rnn = nn.GRU(inputs, units, batch_first=True, bidirectional=bidirectional)

    def update(self, from_input: Tensor, from_hidden: Tensor, carry: Carry) -> Carry:
        gated = 2 * self.rnn.hidden_size
        reset, keep = (from_input[:, :gated] + from_hidden[:, :gated]).sigmoid().chunk(2, -1)
        candidate = torch.addcmul(from_input[:, gated:], reset, from_hidden[:, gated:]).tanh()
        return (candidate + keep * (carry[0] - candidate),)


LAYERS = {"lstm": LSTMLayer, "gru": GRULayer}


def repeated_product(weight: Tensor, dtype: torch.dtype) -> Callable[[Tensor], Tensor]:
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
        context.tape.append((inputs.detach(), gradients[0]))
        return gradients[0] @ weight, None, None
