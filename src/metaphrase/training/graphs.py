"""CUDA graphs of a network's two passes. A small model's kernels take less time than launching them does."""

from collections import Counter
from typing import Any

import torch
from torch import Tensor, nn

from metaphrase.models.interface import Network
from metaphrase.text.tokenizer import PAD
from metaphrase.training.batches import Batch

# A graph has one shape. So targets are padded to a multiple, and only shapes that keep coming are captured.
STEP_MULTIPLE = 4
CAPTURED_AT = 3


class Passes(nn.Module):
    """The decoder's features [B, T, H] for a batch and the decoder's inputs."""

    def __init__(self, network: Network, batch: Batch) -> None:
        super().__init__()
        self.network, self.lengths = network, (batch.source_lengths, batch.target_lengths)

    def forward(self, source: Tensor, inputs: Tensor) -> Tensor:
        return self.network.decode(self.network.encode(source, self.lengths[0]), inputs, self.lengths[1]).output


class Graphs:
    """They share their memory, since a step's gradients are used up before the next graph runs."""

    def __init__(self) -> None:
        self.pool = torch.cuda.graph_pool_handle()
        self.seen: Counter[tuple[int, ...]] = Counter()
        self.captured: dict[tuple[int, ...], Any] = {}

    def __call__(self, network: Network, batch: Batch, inputs: Tensor) -> Tensor:
        if int(batch.source_lengths.min()) < batch.source.size(1):  # an LSTM's graph would fix the lengths
            return Passes(network, batch)(batch.source, inputs)
        tensors = batch.source, nn.functional.pad(inputs, (0, -inputs.size(1) % STEP_MULTIPLE), value=PAD)
        self.seen[shape := (*batch.source.shape, tensors[1].size(1))] += 1
        if self.seen[shape] == CAPTURED_AT:
            self.captured[shape] = torch.cuda.make_graphed_callables(
                Passes(network, batch), tuple(map(Tensor.clone, tensors)), allow_unused_input=True, pool=self.pool
            )
        return self.captured.get(shape, Passes(network, batch))(*tensors)[:, : inputs.size(1)]
