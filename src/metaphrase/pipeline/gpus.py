"""Sharing this machine's GPUs among the jobs of a sweep, which joblib does not do."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import torch
from filelock import FileLock, Timeout


@contextmanager
def free_slot(folder: Path, count: int) -> Iterator[int]:
    """A number below `count` that no other process holds for as long as the block lasts."""
    for slot in cycle(range(count)):
        try:
            held = FileLock(folder / f"{slot}.lock").acquire(blocking=False)
        except Timeout:
            time.sleep(0.1)
            continue
        with held:
            yield slot
        return


@contextmanager
def own_gpu(cache: Path) -> Iterator[None]:
    """Make a GPU that no other job uses the one that `device=cuda` means."""
    if torch.cuda.device_count() < 2:
        yield
        return
    with free_slot(cache / "gpus", torch.cuda.device_count()) as slot, torch.cuda.device(slot):
        yield
