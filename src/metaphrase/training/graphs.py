"""CUDA graphs of a network's two passes. A small model's kernels take less time than launching them does."""

from collections import Counter
from typing import Any

import torch
from torch import Tensor, nn

from metaphrase.models.interface import Network
from metaphrase.text.tokenizer import PAD
from metaphrase.training.batches import Batch
from metaphrase.training.loss import Passes

# A graph has one shape. So targets are padded to a multiple, and only shapes that keep coming are captured.
STEP_MULTIPLE = 4
CAPTURED_AT = 3
MOST_GRAPHS = 64  # each holds a copy of the gradients


class Graphs:
    """They share their memory, since a step's gradients are used up before the next graph runs."""

    def __init__(self) -> None:
        torch.cuda.graph.default_capture_stream = None  # an earlier job may have made it on another GPU
        self.pool = torch.cuda.graph_pool_handle()
        self.seen: Counter[tuple[int, ...]] = Counter()
        self.captured: dict[tuple[int, ...], Any] = {}

    def __call__(self, network: Network, batch: Batch, inputs: Tensor) -> Tensor:
        if int(batch.source_lengths.min()) < batch.source.size(1):  # an LSTM's graph would fix the lengths
            return Passes(network, batch)(batch.source, inputs)
        tensors = batch.source, nn.functional.pad(inputs, (0, -inputs.size(1) % STEP_MULTIPLE), value=PAD)
        self.seen[shape := (*batch.source.shape, tensors[1].size(1))] += 1
        if self.seen[shape] == CAPTURED_AT and len(self.captured) < MOST_GRAPHS:
            self.captured[shape] = torch.cuda.make_graphed_callables(
                Passes(network, batch), tuple(map(Tensor.clone, tensors)), allow_unused_input=True, pool=self.pool
            )
        return self.captured.get(shape, Passes(network, batch))(*tensors)[:, : inputs.size(1)]
