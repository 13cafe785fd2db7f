"""Muon: momentum whose step is made nearly orthogonal, for hidden matrices."""

from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
# Keller Jordan's quintic Newton–Schulz iteration.
COEFFICIENTS = (3.4445, -4.775, 2.0315)
ITERATIONS = 4
ADAM_STEP_RMS = 0.2


class Muon(torch.optim.Optimizer):
    """As `torch.optim.Muon`, but in the given precision: torch's is always bf16, which many processors emulate."""

    def __init__(self, matrices: list[Any], weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__(matrices, {"lr": 0.0})
        self.weight_decay, self.dtype = weight_decay, dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        [group] = self.param_groups
        by_shape: dict[torch.Size, list[Tensor]] = {}
        for matrix in group["params"]:
            by_shape.setdefault(matrix.shape, []).append(matrix)
        for shape, matrices in by_shape.items():
            steps = _orthogonalised(torch.stack([self._direction(each) for each in matrices]).to(self.dtype))
            for matrix, step in zip(matrices, steps, strict=True):
                matrix.mul_(1 - group["lr"] * self.weight_decay)
                matrix.sub_(step, alpha=group["lr"] * ADAM_STEP_RMS * max(shape) ** 0.5)

    def _direction(self, matrix: Tensor) -> Tensor:
        """Nesterov's."""
        assert matrix.grad is not None
        if not (state := self.state[matrix]):
            state["momentum"] = torch.zeros_like(matrix)
        return matrix.grad.lerp(state["momentum"].lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)


def _orthogonalised(matrices: Tensor) -> Tensor:
    if matrices.size(1) > matrices.size(2):
        return _orthogonalised(matrices.mT).mT
    linear, cubic, quintic = COEFFICIENTS
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(ITERATIONS):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), matrices, beta=linear)
    return matrices
