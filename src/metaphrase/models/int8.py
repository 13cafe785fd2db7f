"""Products in int8, by FBGEMM, for translating on a CPU."""

import warnings
from functools import partial

import torch
from torch import Tensor, nn

# Below this many weights, rounding the inputs costs more than int8 saves.
FEWEST_WEIGHTS = 100_000
# Weights have 7 bits: AVX2 adds two products in 16 bits, which 8 would overflow.
WEIGHT_LEVELS, INPUT_LEVELS = 63, 127


def use_int8(module: nn.Module, method: str, weight: Tensor, bias: Tensor | None) -> None:
    """Replace a method that gives `inputs @ weight.T + bias`."""
    if weight.numel() < FEWEST_WEIGHTS:
        by_column = weight.detach().T.contiguous().T  # in which MKL multiplies a few rows faster
        setattr(module, method, partial(nn.functional.linear, weight=by_column, bias=bias))
        return
    scales = weight.detach().abs().amax(1).clamp(min=1e-12).double() / WEIGHT_LEVELS
    with warnings.catch_warnings(action="ignore"):
        rounded = torch.quantize_per_channel(weight.detach(), scales, torch.zeros_like(scales).long(), 0, torch.qint8)
    packed = torch.ops.quantized.linear_prepack(rounded, None)
    multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32

    def product(inputs: Tensor) -> Tensor:
        # Each row has its own scale. torch's dynamic layers share one, so a sentence would depend on its neighbours.
        peaks = inputs.abs().amax(-1, keepdim=True).add_(1e-12)
        outputs = multiply(inputs / peaks, 1 / INPUT_LEVELS, INPUT_LEVELS + 1, packed)
        return outputs.mul_(peaks) if bias is None else torch.addcmul(bias, outputs, peaks, out=outputs)

    setattr(module, method, product)
