"""The running hub through a real Mosquitto: latency, memory, CPU a message, throughput, refits and the page.

`python -m benchmarks` runs these parts. `python -m benchmarks.hub` gives only the CPU for a message.
"""

import asyncio
import json
import re
import sqlite3
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager, closing
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from statistics import median

import aiohttp
import numpy as np
import psutil

from benchmarks import crowd
from insension_hub.storage import history, store
from tests.rig import lived_in
from tests.rig.home import Home
from tests.rig.servers import Hub, Listener, Mosquitto, until

FORWARDER = """
automation:
  - mode: parallel
    max: 1000
    triggers: [{trigger: mqtt, topic: insension/+/signals}]
    actions: [{action: mqtt.publish, data: {topic: forwarded, payload: "{{ trigger.payload }}"}}]
"""
VIEWS = [
    *("", "handover?hours=24", "health", "rota", "answer_times?days=28", "edit?r=r0&section=passport&key=0"),
    *(f"{view}?r=r0" for view in ("now", "teach", "timeline", "trends", "passport", "print", "setup", "diary")),
    *(f"{view}?r=r0" for view in ("sounds", "meanings", "her_day", "report")),
    f"report?r=r0&from={datetime.fromtimestamp(time.time() - 365 * 86_400, UTC).date()}",
]


class Stopwatch(Listener):
    """Notes when each urgent alert arrives, and closes it once the scream is over."""

    def __init__(self, port):
        super().__init__(port, "insension/+/alert")
        self.raised, self.resolved, self._answering = [], 0, []

    async def _listen(self):
        async for message in self.client.messages:
            alert, resident = json.loads(message.payload), message.topic.value.split("/")[1]
            if (alert["kind"], alert["status"]) == ("urgent", "raised"):
                self.raised.append((resident, time.monotonic()))
                self._answering.append(asyncio.create_task(self._close(resident, alert["id"])))
            self.resolved += alert.get("answer") == "resolved"

    async def _close(self, resident, alert):
        await asyncio.sleep(crowd.SCREAM_S)
        await self.send(f"insension/{resident}/feedback", {"alert": alert, "answer": "resolved"})

    def report(self, screamed):
        delays = [
            1000 * (next((at for who, at in self.raised if who == r and at > t), np.inf) - t) for r, t in screamed
        ]
        p50, p99 = np.quantile(delays, [0.5, 0.99], method="higher")
        counts = f"{len(self.raised)} of {len(screamed)} urgent signs alerted, {self.resolved} answers taken"
        return f"{counts}, p50 {p50:.1f} ms, p99 {p99:.1f} ms"


@asynccontextmanager
async def started(folder, residents, labels, **settings):
    hub = Hub(folder, **settings)
    for number in range(residents):
        hub.write(f"r{number}", crowd.RULES % number)
        if labels:
            crowd.teach(folder / "data", f"r{number}", labels)
    await hub.start()
    try:
        await until(lambda: hub.log.count("models fitted") >= residents * bool(labels), 300)
        yield hub
    finally:
        await hub.stop()


@asynccontextmanager
async def mosquitto(folder):
    broker = Mosquitto(folder)
    await broker.start()
    try:
        yield {"host": "127.0.0.1", "port": broker.port}
    finally:
        await broker.stop()


async def loaded(process, *load):
    """A process's CPU seconds under a flood, with what was sent."""
    watched = psutil.Process(process.pid)
    with ProcessPoolExecutor(1) as sender:
        before = sum(watched.cpu_times()[:2])
        sent, screamed = await asyncio.get_running_loop().run_in_executor(sender, crowd.flood, *load)
        await asyncio.sleep(1)
    return sum(watched.cpu_times()[:2]) - before, sent, screamed


async def household(folder):
    async with Home(folder / "home").running() as home, started(folder / "hub", 8, 30, **home.settings) as hub:
        port = home.broker.port
        print(f"8 taught residents, idle: {100 * (await loaded(hub.process, port, 8, 0, 30))[0] / 31:.2f}% of a core")
        async with Stopwatch(port) as watch:
            *_, screamed = await loaded(hub.process, port, 8, 80, 65, np.arange(1, 61, 0.3))
            print("8 taught residents at 10 Hz, with Home Assistant:", watch.report(screamed))
        print(f"  resident memory {psutil.Process(hub.process.pid).memory_info().rss / 2**20:.0f} MB")


async def side_by_side(folder):
    async with Home(folder / "home", more=FORWARDER).running() as home:
        for action in ("turn_off", "turn_on"):  # Its trigger was loaded before MQTT was.
            await home.do(f"automation.{action}", "all")
        port = home.broker.port
        async with Listener(port, "forwarded") as forwarded:
            cpu, sent, _ = await loaded(home.process, port, 100, 1000, 20)
        theirs = 1e6 * cpu / sent
        print(f"Home Assistant automation: {theirs:.0f} µs a message, {len(forwarded.messages)} of {sent} forwarded")
        await home.stop()
        async with started(folder / "hub", 100, 30, mqtt=home.settings["mqtt"]) as hub:
            cpu, sent, _ = await loaded(hub.process, port, 100, 1000, 65)
            ours = 1e6 * cpu / sent
            print(f"100 taught residents at 10 Hz: {ours:.0f} µs a message, {ours / theirs:.2f} of that")
            for rate in (8000, 16_000):
                before = hub.log.count("shedding")
                async with Stopwatch(port) as watch:
                    cpu, sent, screamed = await loaded(hub.process, port, 100, rate, 15, np.arange(1, 13, 0.12))
                    shed = "shedding" if hub.log.count("shedding") > before else "no shedding"
                    print(f"{rate} messages a second: {100 * cpu / 15:.0f}% of a core, {shed},", watch.report(screamed))


async def per_message(folder):
    async with mosquitto(folder) as broker, started(folder / "hub", 100, 30, mqtt=broker) as hub:
        cpu, sent, _ = await loaded(hub.process, broker["port"], 100, 1000, 65)
    print(f"100 taught residents at 10 Hz: {1e6 * cpu / sent:.0f} µs a message")


async def refit(folder):
    for labels in (1000, 10_000):
        async with (
            mosquitto(folder) as broker,
            started(folder / f"hub{labels}", 8, 0, mqtt=broker) as hub,
            Stopwatch(broker["port"]) as watch,
        ):
            crowd.teach(hub.folder / "data", "r0", labels)
            load, began = (
                asyncio.create_task(loaded(hub.process, broker["port"], 8, 80, 8, np.arange(0.5, 7, 0.3))),
                time.monotonic(),
            )
            await until(lambda: "models fitted" in hub.log, 120)
            took, fit = time.monotonic() - began, re.search(r"labels in ([\d.]+) s", hub.log)[1]
            print(f"Refit on {labels} labels: {fit} s, in use after {took:.1f} s;", watch.report((await load)[2]))


async def starved(folder):
    for residents, others in ((12, 63), (100, 7), (100, 15)):
        await _starved(folder / f"{residents}-{others}", residents, others)


async def _starved(folder, residents, others):
    """Busy programs share the hub's core for a while."""
    async with mosquitto(folder) as broker, started(folder / "hub", residents, 30, mqtt=broker) as hub:
        busy = [await asyncio.create_subprocess_exec("yes", stdout=subprocess.DEVNULL) for _ in range(others)]
        for process in (hub.process, *busy):
            psutil.Process(process.pid).cpu_affinity([0])
        async with Stopwatch(broker["port"]) as watch:
            screams = np.linspace(3, 18, min(residents, 50))
            load = asyncio.create_task(loaded(hub.process, broker["port"], residents, 10 * residents, 32, screams))
            await asyncio.sleep(20)
            for process in busy:
                process.kill()
            await asyncio.gather(*(process.wait() for process in busy))
            screamed = (await load)[2]
        said = f"sheds: {'shedding' in hub.log}, recovers: {'takes every frame again' in hub.log}"
        print(f"{residents} residents on 1/{others + 1} of a core: {said},", watch.report(screamed))


def a_year_for_each(data, residents):
    lived_in.fill(data, "r0", 365, 35)
    for file, tables in ((store.FILE, ("journal", "hours", "cases")), (history.FILE, ("minutes",))):
        with closing(sqlite3.connect(data / file)) as db, db:
            for table, number in product(tables, range(1, residents)):
                columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
                copied = ("NULL" if each == "id" and table == "journal" else each for each in columns)
                rows = f"SELECT {', '.join(copied).replace('resident', '?')} FROM {table} WHERE resident = 'r0'"
                db.execute(f"INSERT INTO {table} {rows}", (f"r{number}",))


async def page(folder):
    for residents in (8, 80):
        await _page(folder / str(residents), residents)


async def _page(folder, residents):
    a_year_for_each(folder / "data", residents)
    users = {"pat": {"password": "benchmark", "manager": True}}
    async with (
        mosquitto(folder) as broker,
        started(folder, residents, 300, mqtt=broker, web={"users": users}) as hub,
        Stopwatch(broker["port"]) as watch,
        aiohttp.ClientSession(f"http://127.0.0.1:{hub.page_port}", cookie_jar=aiohttp.CookieJar(unsafe=True)) as http,
    ):
        await http.post("/login", data={"name": "pat", "password": "benchmark"})
        load = asyncio.create_task(
            loaded(hub.process, broker["port"], residents, 10 * residents, 20, np.arange(0.5, 19, 0.3))
        )
        times = {view: [] for view in VIEWS}
        while not load.done():
            for view, taken in times.items():
                began = time.monotonic()
                async with http.get(f"/{view}", raise_for_status=True) as reply:
                    await reply.read()
                taken.append(1000 * (time.monotonic() - began))
        print(f"Views on a year of history for {residents} residents, median (worst) ms:")
        print(
            " ",
            ", ".join(
                f"{view.partition('?')[0] or 'everyone'} {median(t):.0f} ({max(t):.0f})" for view, t in times.items()
            ),
        )
        print("  meanwhile", watch.report(load.result()[2]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(per_message(Path(scratch)))
