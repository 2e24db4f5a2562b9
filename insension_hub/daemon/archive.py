"""Keeping signals, the diary and labels, in a thread of their own and in the order in which they came."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from insension_hub.daemon.driver import Driver
from insension_hub.household import Deliver
from insension_hub.messages.effects import Effect, Minute
from insension_hub.messages.teaching import Label
from insension_hub.rules.resident import Rules
from insension_hub.signals.clips import Chunk
from insension_hub.storage import filing
from insension_hub.storage.history import History
from insension_hub.storage.labels import Labels

MOST_WAITING = 2000

log = logging.getLogger(__name__)
T = TypeVar("T")


class Archive:
    def __init__(self, history: History, labels: Labels, driver: Driver, deliver: Deliver) -> None:
        self._history, self._labels, self._driver, self._deliver = history, labels, driver, deliver
        self._inbox: asyncio.Queue[tuple[str, Rules, Effect]] = asyncio.Queue(MOST_WAITING)
        self._thread = ThreadPoolExecutor(1, "history")
        self._failing = False

    def accept(self, resident: str, effect: Effect) -> None:
        if not self._inbox.full() and (rules := self._driver.rules.get(resident)):
            self._inbox.put_nowait((resident, rules, effect))

    async def use_history(self, work: Callable[[History], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, self._history)

    async def filed(self) -> None:
        """Wait until all that has been accepted is on disk."""
        await self._inbox.join()

    async def run(self) -> None:
        while True:
            await self._file(*await self._inbox.get())

    async def close(self) -> None:
        while not self._inbox.empty():
            await self._file(*self._inbox.get_nowait())
        self._thread.shutdown()

    async def _file(self, resident: str, rules: Rules, effect: Effect) -> None:
        try:
            results = await self.use_history(lambda _: self._write(resident, rules, effect))
            self._failing = False
        except Exception as error:  # one resident's history must not end the hub
            if not self._failing:
                unexpected = None if isinstance(error, sqlite3.Error) else error
                log.error("Cannot keep signals or labels: %s. Free some disk space", error, exc_info=unexpected)
            self._failing = True
            results = [filing.receipt(resident, effect, "failed")] if isinstance(effect, Label) else []
        self._deliver(resident, results, self._driver.clock.now())
        self._inbox.task_done()

    def _write(self, resident: str, rules: Rules, effect: Effect) -> list[Effect]:
        if isinstance(effect, Chunk):
            self._history.add(resident, effect.clip)
        elif isinstance(effect, Minute):
            self._history.add_minute(resident, effect)
        elif isinstance(effect, filing.Filed):
            return filing.file(resident, effect, rules, self._labels, self._history)
        return []
