"""LSTM and GRU layers with one kind of state, run over a whole sequence in a fused call or step by step."""

from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from metaphrase.models.int8 import use_int8
from metaphrase.models.stepping import longest_from_here

Carry = tuple[Tensor, ...]  # each [R, H]: the hidden state, then an LSTM's cell state
STEPS_WORTH_A_CALL = 250


class RecurrentLayer(nn.Module):
    rnn: Any
    carried: int

    def forward(
        self, inputs: Tensor, carry: Carry | None = None, lengths: Tensor | None = None
    ) -> tuple[Tensor, Carry]:
        """Outputs [R, T, H] and the last carry. With `lengths`, on the CPU, and no carry, padding reaches neither."""
        # Autocast would give cuDNN fp16, which needs loss scaling; and oneDNN refuses bf16 on some processors.
        lacks_bf16 = torch.is_autocast_enabled("cpu") and not torch.ops.mkldnn._is_mkldnn_bf16_supported()
        dtype = torch.float32 if inputs.is_cuda or lacks_bf16 else None
        start: Any = carry and tuple(part[None].to(dtype=dtype).contiguous() for part in carry)
        if start and self.carried == 1:
            start = start[0]
        inputs = inputs.to(dtype=dtype)
        with torch.autocast(inputs.device.type, enabled=False) if dtype else nullcontext():
            if lengths is None:
                outputs, last = self.rnn(inputs, start)
            else:
                outputs, last = self._run_packed(inputs, lengths)
        parts = last if self.carried > 1 else (last,)
        return outputs, tuple(part.transpose(0, 1).flatten(1) for part in parts)

    def _run_packed(self, inputs: Tensor, lengths: Tensor) -> tuple[Tensor, Any]:
        # Sorted here, since torch's own sorting waits for the GPU.
        lengths, order = lengths.sort(descending=True, stable=True)
        order, back = (each.to(inputs.device, non_blocking=True) for each in (order, order.argsort()))
        packed, last = self.rnn(pack_padded_sequence(inputs.index_select(0, order), lengths, batch_first=True))
        outputs, _ = pad_packed_sequence(packed, batch_first=True, total_length=inputs.size(1))
        return outputs.index_select(0, back), [each[:, back] for each in last] if self.carried > 1 else last[:, back]

    def run(self, inputs: Tensor, carry: Carry, lengths: Tensor | None = None) -> tuple[Tensor, Carry]:
        """As a decoder. With `lengths`, only that many outputs of each row are wanted, and no carry."""
        rows, steps, _ = inputs.shape
        if steps == 1:  # the fused call would first copy its weights into another layout
            carry = self.update(self.of_input(inputs[:, 0]), self.of_hidden(carry[0]), carry)
            return carry[0][:, None], carry
        if lengths is not None and inputs.is_cpu:
            # The last rows are the shortest, so two fused calls can leave out much of the padding.
            longest = longest_from_here(lengths)
            saved, cut = map(int, ((steps - longest) * torch.arange(rows, 0, -1)).max(0))
            if saved > STEPS_WORTH_A_CALL:
                parts = zip(*(each.split([cut, rows - cut]) for each in (inputs, *carry)), strict=True)
                (long, *long_carry), (short, *short_carry) = parts
                outputs = self(short[:, : int(longest[cut])], tuple(short_carry))[0]
                outputs = nn.functional.pad(outputs, (0, 0, 0, steps - outputs.size(1)))
                return torch.cat([self(long, tuple(long_carry))[0], outputs]), carry
        return self(inputs, carry)

    def of_input(self, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs, self.rnn.weight_ih_l0, self.rnn.bias_ih_l0)

    def of_hidden(self, hidden: Tensor) -> Tensor:
        return nn.functional.linear(hidden, self.rnn.weight_hh_l0, self.rnn.bias_hh_l0)

    def quantize(self) -> None:
        use_int8(self, "of_input", self.rnn.weight_ih_l0, self.rnn.bias_ih_l0)
        use_int8(self, "of_hidden", self.rnn.weight_hh_l0, self.rnn.bias_hh_l0)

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
