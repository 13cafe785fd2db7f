"""Requests that arrive while the model is busy are translated together."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

from metaphrase.search.n_best import Translation
from metaphrase.translator import Translator

Result = TypeVar("Result")
Answers = list[list[Translation]]


class Batcher:
    def __init__(self, translator: Translator) -> None:
        self.translator, self._thread, self._turn = translator, ThreadPoolExecutor(1), asyncio.Lock()
        # By the length of the lists, since a longer list may widen the beam and so change the best.
        self._waiting: dict[int, list[str]] = {}
        self._results: dict[int, asyncio.Task[Answers]] = {}

    async def n_best(self, sentences: list[str], count: int) -> Answers:
        if count not in self._waiting:
            self._waiting[count], self._results[count] = [], asyncio.create_task(self._translate(count))
        first = len(self._waiting[count])
        self._waiting[count] += sentences
        return (await asyncio.shield(self._results[count]))[first : first + len(sentences)]

    async def in_turn(self, work: Callable[[], Result]) -> Result:
        """All use of the model goes through one thread."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    async def _translate(self, count: int) -> Answers:
        async with self._turn:
            sentences, search = self._waiting.pop(count), replace(self.translator.search, n_best=count)
            del self._results[count]
            return await self.in_turn(lambda: self.translator.n_best(sentences, search))
