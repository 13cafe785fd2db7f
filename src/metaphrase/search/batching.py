"""Working through many sentences in batches of similar length, one batch to a core."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import TypeVar

import torch

from metaphrase.text.padding import by_length

Result = TypeVar("Result")
MOST_WORKERS = 8  # more would mostly wait for Python's lock


def in_batches(
    run: Callable[[list[int]], list[Result]], sentences: Sequence[list[int]], tokens: int, side_by_side: bool
) -> list[Result]:
    """A result for each sentence. `run` gives those of a batch, from its indices."""
    groups = list(by_length([len(ids) for ids in sentences], tokens))[::-1]  # the slowest first
    threads = torch.get_num_threads()
    workers = min(threads, len(groups), MOST_WORKERS)
    if workers < 2 or not side_by_side:
        results = list(map(run, groups))
    else:
        # This is faster than sharing out every small operation among the cores.
        pool = ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(threads // workers,))
        try:
            results = list(pool.map(run, groups))
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(threads)  # which is also the number that new threads start with
    by_index = dict(zip(chain(*groups), chain(*results), strict=True))
    return [by_index[index] for index in range(len(sentences))]
