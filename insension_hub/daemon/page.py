"""Serving the carers' page, and giving it what it needs of the running hub."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from aiohttp import web

from insension_hub.care.rota import Rota
from insension_hub.daemon import departures, watchers
from insension_hub.daemon.archive import Archive
from insension_hub.daemon.broker_side import BrokerSide
from insension_hub.daemon.committer import Committer
from insension_hub.daemon.departures import Departures
from insension_hub.daemon.driver import Driver
from insension_hub.daemon.home_setup import HomeSetup
from insension_hub.daemon.home_side import HomeSide
from insension_hub.daemon.live_picture import LivePicture
from insension_hub.daemon.roster import Roster
from insension_hub.daemon.worker import Worker
from insension_hub.messages.events import Event, Locale, SaveHistory
from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.messages.views import ResidentView
from insension_hub.rules.resident import Rules
from insension_hub.rules.settings import NEEDS_MOSQUITTO, Settings
from insension_hub.rules.sources import Camera
from insension_hub.simulation import what_if
from insension_hub.web import server
from insension_hub.web.backend import Backend, Choices, Glimpse, LinkState, T

PATIENCE_S = 3.0

log = logging.getLogger(__name__)


@asynccontextmanager
async def serving(backend: Backend, secret: str) -> AsyncIterator[int]:
    """Gives the port, or 0 if it is taken. Care then goes on without the page."""
    settings, port = backend.settings.web, 0
    runner = web.AppRunner(server.application(backend, secret), access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.host, settings.port).start()
            port = runner.addresses[0][1]
        except OSError as error:
            log.error("No page: %s. Choose another `web.host` or `web.port`", error.strerror)
        yield port
    finally:
        await runner.cleanup()


@dataclass
class HubBackend:
    settings: Settings
    _driver: Driver
    _broker: BrokerSide
    _home: HomeSide
    _committer: Committer
    _archive: Archive
    _worker: Worker
    _roster: Roster
    _departures: Departures
    _setup: HomeSetup
    _picture: LivePicture

    @property
    def locale(self) -> Locale:
        return self._driver.locale

    def wall(self) -> float:
        return self._driver.clock.now() + self.locale.offset

    def rules(self) -> dict[str, Rules]:
        return self._driver.rules

    def view(self, resident: str) -> ResidentView[Rules]:
        return self._driver.view(resident)

    def tell(self, resident: str, event: Event) -> None:
        self._driver.tell(resident, event)

    def links(self) -> list[LinkState]:
        mqtt, home = self._broker.link, self._home.link
        states = [
            LinkState(
                phrase("MQTT broker"), mqtt.up.is_set(), mqtt.problem, mqtt.address.host if mqtt.address else None
            ),
            LinkState(Phrase("Home Assistant"), home.up.is_set(), home.problem)
            if home
            else LinkState(
                Phrase("Home Assistant"), False, phrase("no link to it is set up, so no phone can be called")
            ),
            LinkState(phrase("Disk"), self._committer.healthy, phrase("saving fails. Free some space")),
        ]
        if self.settings.lacks_a_broker:
            states[0] = LinkState(phrase("MQTT broker"), False, NEEDS_MOSQUITTO)
        if self._broker.shedder.shedding:
            states.append(
                LinkState(
                    phrase("Signals"),
                    False,
                    phrase("the box cannot keep up, so some are skipped. Send fewer, or stop other programs"),
                )
            )
        return states

    def rules_errors(self) -> dict[str, Phrase]:
        return self._roster.errors

    def why_not_alive(self) -> str | None:
        """Home Assistant being away is no reason to restart the hub. A token that it refuses is."""
        if self._home.link and self._home.link.is_refused:
            return "Home Assistant refuses the token"
        return "stalled" if self._driver.is_stalled else None

    def rota(self) -> Rota:
        return self._driver.rota()

    async def choices(self, *, fresh: bool = False) -> Choices:
        return await self._setup.choices(fresh=fresh)

    async def add_user(self, name: str, password: str) -> None:
        await self._setup.add_user(name, password)

    async def install_offline_warning(self, phones: dict[str, str]) -> None:
        await self._setup.install_offline_warning(phones)

    async def glimpse(self, resident: str, camera: Camera) -> Glimpse:
        listening = camera.model_copy(update={"sound": True, "zone": None})
        return await self._picture.of(watchers.job(self.settings, self.settings.mqtt, resident, "camera", listening))

    async def reload(self) -> None:
        await self._roster.reload()

    async def settled(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._archive.filed(), PATIENCE_S)
        await self._committer.flush(PATIENCE_S)

    async def compute(self, work: Callable[..., T], *arguments: object) -> T:
        return await self._worker.compute(work, *arguments)

    async def what_if(self, resident: str, rules: Rules) -> what_if.Comparison | None:
        old = self._driver.rules[resident]
        self._driver.tell(resident, SaveHistory())
        await self.settled()
        return await self._worker.compute(
            what_if.compare, self.settings.data_dir, resident, old, rules, self.locale, self.wall()
        )

    async def see_off(self, resident: str, *, erase: bool) -> Phrase | None:
        departures.ask(self.settings, resident, "erase" if erase else "remove")
        await self._departures.carry_out()
        return self._departures.waiting.get(resident)

    def departures(self) -> dict[str, Phrase]:
        return self._departures.waiting
