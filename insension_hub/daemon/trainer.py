"""Fitting a resident's models again whenever her labels, her rules or her ordinary range have changed."""

import asyncio
import logging
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from insension_hub.daemon.committer import Committer
from insension_hub.daemon.driver import Driver
from insension_hub.daemon.worker import Worker
from insension_hub.recognition.learning import Fitted, FittedModels, learn
from insension_hub.retry import Backoff
from insension_hub.rules.resident import Rules
from insension_hub.storage.history import History
from insension_hub.storage.store import Store

LOOK_EVERY_S = 2.0
"""`teach` writes labels from another process."""

log = logging.getLogger(__name__)


class Trainer:
    def __init__(self, folder: Path, driver: Driver, committer: Committer, worker: Worker) -> None:
        self._folder, self._driver, self._committer, self._worker = folder, driver, committer, worker
        self._stamps: dict[str, tuple[int, int]] = {}
        self._due: dict[str, float] = {}
        self._backoffs: dict[str, Backoff] = {}
        self._work = asyncio.Event()

    def outdate(self, resident: str) -> None:
        self._due.setdefault(resident, 0.0)
        self._work.set()

    async def run(self) -> None:
        while True:
            self._work.clear()
            with suppress(sqlite3.Error):  # The next commit reports a failing disk.
                await self._notice_labels()
                if name := next((name for name, due in self._due.items() if due <= time.monotonic()), None):
                    del self._due[name]
                    await self._refit(name)
                    continue
            with suppress(TimeoutError):
                await asyncio.wait_for(self._work.wait(), LOOK_EVERY_S)

    async def _notice_labels(self) -> None:
        before, self._stamps = self._stamps, await self._committer.use_store(lambda store: store.labels.stamps())
        for resident in before.keys() | self._stamps.keys():
            if before.get(resident) != self._stamps.get(resident):
                self._due[resident] = 0.0

    async def _refit(self, name: str) -> None:
        if (rules := self._driver.rules.get(name)) is None:
            return
        if name not in self._stamps:
            self._driver.tell(name, Fitted(FittedModels()))
            return
        began, since = time.monotonic(), rules.learning_starts(self._driver.locale.zone)
        try:
            models = await self._worker.compute(_fit, self._folder, name, rules, since)
        except Exception as error:  # noqa: BLE001 - the last models stay in use, and the next resident's are fitted
            log.warning("%s: fitting failed (%r), so her last models stay in use. Trying again", name, error)
            self._due[name] = time.monotonic() + self._backoffs.setdefault(name, Backoff(1, 600)).failed()
            return
        self._backoffs.pop(name, None)
        self._driver.tell(name, Fitted(models))
        log.info("%s: models fitted on %d labels in %.1f s", name, self._stamps[name][0], time.monotonic() - began)


def _fit(folder: Path, resident: str, rules: Rules, since: float) -> FittedModels:
    with closing(Store(folder)) as store, closing(History(folder)) as history:
        return learn(store.labels.material(resident, history, rules, since), rules)
