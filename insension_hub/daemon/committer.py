"""Committing before acting, off the event loop. A full or hanging disk delays an alert a moment and never stops it."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from insension_hub.daemon.driver import Driver
from insension_hub.messages.effects import Minute, Outgoing
from insension_hub.messages.events import Trouble
from insension_hub.messages.phrases import phrase
from insension_hub.retry import Backoff
from insension_hub.rules.folder import Written
from insension_hub.storage import snapshots
from insension_hub.storage.store import Batch, HubState, Parcel, Record, Store

DISK_PATIENCE_S = 0.25
MOST_UNSAVED = 10_000

log = logging.getLogger(__name__)
T = TypeVar("T")


class Committer:
    """Gathers what the cores produce into a batch, commits it, and only then releases its parcels."""

    def __init__(self, store: Store, state: HubState, driver: Driver, release: Callable[[Parcel], None]) -> None:
        self.healthy = True
        self._store, self._state, self._driver, self._release = store, state, driver, release
        self._batch = Batch()
        self._changed: set[str] = set()
        self._held: list[Parcel] = []
        self._unsaved: Batch | None = None
        self._work = asyncio.Event()
        self._thread = ThreadPoolExecutor(1, "store")
        self._backoff = Backoff(1, 5)

    @property
    def busy(self) -> bool:
        return bool(self._batch.parcels or self._held)

    def save(self, *residents: str) -> None:
        """Commit soon, with these residents' snapshots."""
        self._changed.update(residents)
        self._work.set()

    def record(self, resident: str, at: float, record: Record) -> None:
        self._batch.records.append((resident, at, record))
        self.save(*([] if isinstance(record, Minute) else [resident]))

    def send(self, resident: str, effect: Outgoing) -> None:
        self._state.parcels += 1
        self._batch.parcels.append(Parcel(self._state.parcels, resident, self._driver.clock.now(), effect))
        self.save(resident)

    def delivered(self, parcel: Parcel) -> None:
        self._batch.delivered.append(parcel.id)
        self.save()

    def keep_rules(self, resident: str, written: Written | None) -> None:
        """Her last good rules, or None once she is no longer to be watched. Her snapshot is taken now."""
        self._batch.rules[resident] = written
        self._batch.snapshots |= self._snapshots({resident})
        self.save()

    async def use_store(self, work: Callable[[Store], T]) -> T:
        """In turn with the commits."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, self._store)

    async def run(self) -> None:
        self._tell_health()
        while True:
            try:
                await asyncio.wait_for(self._work.wait(), None if self.healthy else self._backoff.failed())
            except TimeoutError:
                log.debug("Trying the disk again")
            await self.flush(DISK_PATIENCE_S)

    async def flush(self, patience: float | None = None) -> None:
        self._work.clear()
        batch, self._batch, changed, self._changed = self._batch, Batch(), self._changed, set()
        self._state.now, self._state.offset = self._driver.clock.now(), self._driver.locale.offset
        self._state.time_zone = getattr(self._driver.locale.zone, "key", self._state.time_zone)
        batch.hub, batch.snapshots = self._state.stored(), batch.snapshots | self._snapshots(changed)
        self._held += batch.parcels
        committing = asyncio.get_running_loop().run_in_executor(self._thread, self._commit, batch)
        committing.add_done_callback(self._committed)
        try:
            await asyncio.wait([committing], timeout=patience)
        finally:
            held, self._held = self._held, []
            for parcel in held:
                self._release(parcel)

    def close(self) -> None:
        self._thread.shutdown()

    def _snapshots(self, changed: set[str]) -> dict[str, bytes]:
        made = {}
        for resident, state in self._driver.capture(changed).items():
            try:
                made[resident] = snapshots.dump(state)
            except Exception as error:  # noqa: BLE001 - her alerts and everyone's journal must still go out
                self._driver.warn(f"{resident}: her state could not be saved ({error!r}). Please report this")
        return made

    def _commit(self, batch: Batch) -> None:
        """What a failed commit held goes into the next one."""
        if old := self._unsaved:
            batch.snapshots, batch.rules = old.snapshots | batch.snapshots, old.rules | batch.rules
            batch.records = (old.records + batch.records)[-MOST_UNSAVED:]
            batch.parcels = (old.parcels + batch.parcels)[-MOST_UNSAVED:]
            batch.delivered = (old.delivered + batch.delivered)[-MOST_UNSAVED:]
        self._unsaved = batch
        self._store.commit(batch)
        self._unsaved = None

    def _committed(self, result: "asyncio.Future[None]") -> None:
        error = result.exception()
        if self.healthy == (error is None):
            return
        self.healthy = error is None
        if error:
            unexpected = None if isinstance(error, sqlite3.Error | OSError) else error
            log.error("Cannot save: %s. Free some disk space. Alerts still go out", error, exc_info=unexpected)
            self._work.set()
        else:
            log.info("Saving works again")
            self._backoff.succeeded()
        self._tell_health()

    def _tell_health(self) -> None:
        failed = phrase("The hub cannot save to its disk. Alerts still go out, but would not survive a restart.")
        self._driver.tell_all(Trouble("disk", None if self.healthy else failed))
