"""The processes that `torchrun` starts for one training. The first leads: it alone writes and logs."""

import os
from datetime import timedelta
from typing import TypeVar

import torch
from torch import Tensor, distributed

from metaphrase.errors import UserError

Value = TypeVar("Value")
# The others wait while the leader preprocesses or decodes. torchrun ends them if it fails.
PATIENCE = timedelta(days=7)


def join() -> None:
    if on_gpu := torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
    distributed.init_process_group("cpu:gloo,cuda:nccl" if on_gpu else "gloo", timeout=PATIENCE)


def leave() -> None:
    summed(torch.zeros(1))  # a barrier that needs no GPU
    distributed.destroy_process_group()


def require_own_gpus(device: torch.device) -> None:
    if (
        device.type == "cuda"
        and count() > 1
        and (device.index is not None or int(os.environ["LOCAL_WORLD_SIZE"]) > torch.cuda.device_count())
    ):
        raise UserError("Each process needs a GPU of its own. Use device=cuda with --nproc-per-node gpu.")


def count() -> int:
    return distributed.get_world_size() if distributed.is_available() and distributed.is_initialized() else 1


def rank() -> int:
    return distributed.get_rank() if count() > 1 else 0


def from_leader(value: Value) -> Value:
    """Every process must call this at the same point."""
    held = [value]
    if count() > 1:
        distributed.broadcast_object_list(held, 0, device=torch.device("cpu"))
    return held[0]


def summed(value: Tensor) -> Tensor:
    if count() > 1:
        distributed.all_reduce(value)
    return value
