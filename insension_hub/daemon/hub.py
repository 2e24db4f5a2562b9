"""The one place where the daemon's services are made, joined, started and stopped."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing

from insension_hub.daemon import mqtt, page, rotas, supervisor, watchers
from insension_hub.daemon.archive import Archive
from insension_hub.daemon.broker_side import BrokerSide
from insension_hub.daemon.clock import Clock
from insension_hub.daemon.committer import Committer
from insension_hub.daemon.data_folder import open_data
from insension_hub.daemon.departures import Departures
from insension_hub.daemon.dispatch import Dispatcher
from insension_hub.daemon.driver import Driver
from insension_hub.daemon.home_setup import HomeSetup
from insension_hub.daemon.home_side import HomeSide, zone_of
from insension_hub.daemon.housekeeping import keep_house
from insension_hub.daemon.live_picture import LivePicture
from insension_hub.daemon.outbox import Outbox
from insension_hub.daemon.phones import Phones
from insension_hub.daemon.roster import Roster
from insension_hub.daemon.trainer import Trainer
from insension_hub.daemon.worker import Worker
from insension_hub.messages.effects import Effect
from insension_hub.messages.events import Locale, SaveHistory
from insension_hub.rules.settings import Settings
from insension_hub.storage.history import History
from insension_hub.storage.store import Parcel, Store

STOP_PATIENCE_S = 2.0


@asynccontextmanager
async def running(settings: Settings, clock: Clock | None = None) -> AsyncIterator["Hub"]:
    """Run the hub for the length of the block, then stop it cleanly."""
    async with AsyncExitStack() as stack:
        store, history = stack.enter_context(open_data(settings.data_dir))
        for_labels = stack.enter_context(closing(Store(settings.data_dir)))
        if settings.embeds_broker:
            from insension_hub.daemon import broker  # Its libraries take memory that other hubs need not spend.

            await stack.enter_async_context(broker.embedded(mqtt.address(settings)))
        hub = Hub(settings, store, for_labels, history, clock or Clock())
        await stack.enter_async_context(hub.serving())
        yield hub


class Hub:
    def __init__(self, settings: Settings, store: Store, for_labels: Store, history: History, clock: Clock) -> None:
        """Each store is used by one thread."""
        self.settings, self.page_port = settings, 0
        self._state = state = store.hub()
        clock.resume(state.now, state.offset)
        locale = Locale(clock.wall() - clock.now(), zone_of(settings), language=settings.language or "en")
        self.driver = driver = Driver(clock, locale, state.ledger, self._deliver)
        self._phones = Phones(state.secret, lambda: driver.locale, settings.web.url)
        self.broker = BrokerSide(settings, state.id, driver)
        self.home = HomeSide(settings, driver, self._phones, self.broker.set_can_deliver)
        self.committer = Committer(store, state, driver, self._post)
        self._outbox = Outbox(self.broker.link, self.home.link, self._phones, driver, self.committer.delivered)
        self._archive = Archive(history, for_labels.labels, driver, self._deliver)
        self._worker = Worker()
        self._trainer = Trainer(settings.data_dir, driver, self.committer, self._worker)
        self._dispatcher = Dispatcher(driver, self.broker.link, self.committer, self._archive, self._trainer)
        self._roster = Roster(settings.rules_dir, driver, self.committer, state.now, self._follow_roster)
        self._departures = Departures(settings.data_dir, self._roster, self.broker.link, self.committer, self._archive)
        self._watchers, self._picture = watchers.Watchers(), LivePicture()
        self.broker.link.on_change.append(lambda _: self._keep_watchers())

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        backend = page.HubBackend(
            self.settings,
            self.driver,
            self.broker,
            self.home,
            self.committer,
            self._archive,
            self._worker,
            self._roster,
            self._departures,
            HomeSetup(self.home.link),
            self._picture,
        )
        try:
            for parcel in await self.committer.use_store(Store.outbox):
                self._post(parcel)
            await self._roster.start()
            gc.freeze()  # Libraries and rules live for ever, and searching them for garbage would stall alerts.
            async with page.serving(backend, self._state.secret) as self.page_port, asyncio.TaskGroup() as group:
                links = [
                    group.create_task(link.run(), name=link.name) for link in (self.broker.link, self.home.link) if link
                ]
                services = (self.committer, self._roster, self._archive, self._trainer, self._departures)
                chores = [
                    *(group.create_task(service.run()) for service in services),
                    group.create_task(
                        keep_house(self.driver, self._state, self.committer, self._archive, self.broker.call_roll)
                    ),
                    group.create_task(self._find_page()),
                    *([group.create_task(rotas.follow(self.home.link, self.driver))] if self.home.link else []),
                ]
                try:
                    yield
                finally:
                    for task in chores:
                        task.cancel()
                    await self.committer.flush(STOP_PATIENCE_S)
                    await self._outbox.close(STOP_PATIENCE_S)
                    # A link that fails just as it is cancelled takes that for an outage, and would go on.
                    while going := [task for task in links if task.cancel()]:
                        await asyncio.wait(going, timeout=1)
        finally:
            await self._close()

    async def drain(self) -> bool:
        """Wait until what the cores have asked for has gone out, and say whether there was anything."""
        busy = False
        while self.committer.busy or self._outbox.busy or self.broker.link.busy:
            busy = True
            await asyncio.sleep(0.001)
        return busy

    def _deliver(self, resident: str, effects: list[Effect], now: float) -> None:
        self._dispatcher.deliver(resident, effects, now)

    def _post(self, parcel: Parcel) -> None:
        self._outbox.post(parcel)

    def _follow_roster(self) -> None:
        self.broker.follow_roster()
        self.home.follow_roster()
        self._keep_watchers()

    def _keep_watchers(self) -> None:
        if address := self.broker.link.address:
            self._watchers.keep(
                watchers.jobs(self.settings, address, self.driver.rules, lambda source: not source.remote)
            )

    async def _find_page(self) -> None:
        if self.settings.supervisor and not self._phones.page:
            self._phones.page = await supervisor.page_path(self.settings.supervisor)

    async def _close(self) -> None:
        self._worker.stop()
        self.driver.tell_all(SaveHistory())
        self.driver.clock.stop()
        await self._watchers.close()
        await self._picture.close()
        await self._archive.close()
        self.committer.save(*self.driver.rules)
        await self.committer.flush(STOP_PATIENCE_S)
        await self._outbox.close(0)
        self.committer.close()
        if self.home.link:
            await self.home.link.close()
