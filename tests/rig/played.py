"""The whole hub in this process, against real servers, on a clock that the test moves."""

import asyncio
import contextlib
import time

import aiohttp

from insension_hub.daemon.hub import running
from insension_hub.demo.stage import PlayedClock
from insension_hub.rules.settings import load_settings
from insension_hub.web.access import PASSWORD_FILE
from tests.rig.servers import Listener, until


class Played:
    def __init__(self, hub, clock, mqtt):
        self.hub, self.clock, self.mqtt = hub, clock, mqtt
        self._arrivals, receive = asyncio.Queue(), hub.driver.receive

        def noting(topic, *message, **options):
            receive(topic, *message, **options)
            self._arrivals.put_nowait(topic)

        hub.driver.receive = noting

    async def send(self, topic, payload):
        """Returns once the hub has it, since the clock must not move on before."""
        await self.mqtt.send(topic, payload)
        async with asyncio.timeout(20):
            while await self._arrivals.get() != topic:
                continue

    def wait(self, seconds):
        self.clock.move_to(self.clock.now() + seconds)

    async def show(self, resident, seconds, **signals):
        for _ in range(seconds):
            await self.send(f"insension/{resident}/signals", {"source": "camera", "signals": signals})
            self.wait(1)

    @contextlib.asynccontextmanager
    async def page(self):
        """A manager's session."""
        jar, key = aiohttp.CookieJar(unsafe=True), (self.hub.settings.data_dir / PASSWORD_FILE).read_text()
        async with aiohttp.ClientSession(f"http://127.0.0.1:{self.hub.page_port}", cookie_jar=jar) as http:
            await http.get("/login", params={"key": key})
            yield http

    async def hears(self, topic, **fields):
        """The latest payload with these fields on one of the hub's topics."""
        return (await until(lambda: self.mqtt.heard(f"insension/{topic}", **fields)))[-1]


@contextlib.asynccontextmanager
async def played(process, start=None, clock=None):
    """Takes the settings and rules of a `servers.Hub` that is not running."""
    settings, clock = load_settings(process.config), clock or PlayedClock(start or time.time())
    async with Listener(settings.mqtt.port) as mqtt, running(settings, clock) as hub:
        async with asyncio.timeout(20):
            for link in filter(None, (hub.broker.link, hub.home.link)):
                await link.up.wait()
        yield Played(hub, clock, mqtt)
