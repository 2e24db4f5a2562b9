"""A simulated day through the real daemon and the embedded broker. The clock, room and people are played."""

import asyncio
import math
import socket
import tempfile
from collections.abc import Callable
from contextlib import closing
from datetime import date, datetime, time
from importlib.resources import files
from pathlib import Path
from typing import Any

import aiomqtt
from rich.console import Console

from insension_hub.daemon import mqtt
from insension_hub.daemon.clock import Clock
from insension_hub.daemon.hub import Hub, running
from insension_hub.daemon.shedding import Shedder
from insension_hub.demo import day, past
from insension_hub.demo.commentary import Commentary
from insension_hub.messages import wire
from insension_hub.messages.words import spoken
from insension_hub.rules.settings import Mqtt, Settings, Web, generated_password
from insension_hub.storage.store import Batch, Store
from insension_hub.web import access

STEP_S = 2.5
PAST_DAYS = 35
READING_TIME_S = 0.55
_ANSWERS_AFTER_S, _ARRIVES_AFTER_S = 15, 60


class PlayedClock(Clock):
    """Moves only when told to, so a slow machine plays the same day as a fast one."""

    def __init__(self, start: float) -> None:
        super().__init__()
        self._now = start
        self._alarm: tuple[float, Callable[[], None]] | None = None

    def now(self) -> float:
        return self._now

    def wall(self) -> float:
        return self._now

    def alarm(self, when: float, ring: Callable[[], None]) -> None:
        self._alarm = (when, ring)

    def move_to(self, when: float) -> None:
        self._now = when
        if self._alarm and self._alarm[0] <= when:
            self._alarm[1]()


async def play(*, fast: bool) -> None:
    console = Console(highlight=False)
    console.print("[bold]INSENSION Hub: a simulated day[/]")
    console.print("Mila, her past, her room and her carers are made up. The hub and its MQTT broker are the real ones.")
    midnight = datetime.combine(date.today(), time(12)).timestamp() - 12 * 3600  # noqa: DTZ011
    clock = PlayedClock(midnight + day.BEGINS)
    with tempfile.TemporaryDirectory(prefix="insension-demo-") as folder:
        settings = _settings(Path(folder))
        _make_up_a_past(settings.data_dir, clock.wall())
        async with running(settings, clock) as hub, mqtt.client(mqtt.address(settings)) as client:
            hub.broker.shedder = Shedder()  # A day in seconds is no overload.
            await hub.broker.link.up.wait()
            await client.subscribe(
                [("insension/mila/" + name, 0) for name in ("state", "alert", "command")] + [("demo/+/set", 0)]
            )
            key = generated_password(settings.data_dir / access.PASSWORD_FILE).get_secret_value()
            address = f"http://127.0.0.1:{hub.page_port}/login?key={key}"
            console.print(f"The carers' page: {address}", soft_wrap=True)
            commentary = Commentary(console)
            stage = _Stage(hub, clock, client, commentary, midnight)
            with commentary.live:
                await stage.play(0 if fast else READING_TIME_S, day.ENDS)
            console.print("\nThe day is over. To set the hub up for someone, see the README.")
            if console.is_terminal and not fast:
                console.print(f"The page stays open until you press Ctrl-C: {address}", soft_wrap=True)
                await stage.play(0, math.inf, STEP_S)


def _settings(folder: Path) -> Settings:
    (folder / "mila.yaml").write_bytes(files(__package__).joinpath("mila.yaml").read_bytes())
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return Settings(
            mqtt=Mqtt(port=probe.getsockname()[1]), web=Web(port=0), rules_dir=folder, data_dir=folder / "data"
        )


def _make_up_a_past(data: Path, until: float) -> None:
    data.mkdir(mode=0o700)
    with closing(Store(data)) as store:
        made_up = past.records("mila", PAST_DAYS, until, "favourite_song")
        store.commit(Batch(records=[("mila", at, record) for at, record in made_up]))


class _Stage:
    def __init__(
        self, hub: Hub, clock: PlayedClock, client: aiomqtt.Client, commentary: Commentary, midnight: float
    ) -> None:
        self._hub, self._clock, self._client, self._commentary, self._midnight = (
            hub,
            clock,
            client,
            commentary,
            midnight,
        )
        self._home = day.Home()
        self._now = day.BEGINS
        self._answers: list[tuple[float, dict[str, str]]] = []
        self._room: tuple[dict[str, Any], float] = ({}, -math.inf)
        self._cases_told: set[str] = set()

    async def play(self, reading_time: float, until: float, pace: float = 0.0) -> None:
        async with asyncio.TaskGroup() as tasks:
            listening = tasks.create_task(self._listen())
            while self._now < until:
                lines = self._commentary.lines
                await self._step()
                if lines != self._commentary.lines or self._now % 60 < STEP_S:
                    self._commentary.show(self._now, self._home.room(), list(self._home.devices))
                await asyncio.sleep(pace + reading_time * (self._commentary.lines - lines))
            listening.cancel()

    async def _step(self) -> None:
        home = self._home
        away = home.room()["whereabouts"] == "away"
        self._now += 60 if away else STEP_S
        self._clock.move_to(self._midnight + self._now)
        if begun := home.advance(self._now):
            self._commentary.say(self._now, "story", begun.story)
        messages: list[tuple[str, Any]] = []
        if home.room() != self._room[0] or self._now - self._room[1] > 600:
            self._room = (home.room(), self._now)
            messages.append(("demo/room", home.room()))
        if not away:
            messages.append(("insension/mila/signals", {"source": "camera", "signals": home.signals()}))
        while self._answers and self._answers[0][0] <= self._now:
            messages.append(("insension/mila/feedback", self._answers.pop(0)[1]))
        for topic, payload in messages:
            received = self._hub.broker.received
            await self._client.publish(topic, wire.encode(payload))
            while self._hub.broker.received == received:  # noqa: ASYNC110 - the clock must wait for the hub
                await asyncio.sleep(0)
        if await self._hub.drain():
            await asyncio.sleep(0.02)
        if self._now % 30 < STEP_S:
            await self._tell_cases()

    async def _listen(self) -> None:
        async for message in self._client.messages:
            _, name, subtopic = message.topic.value.split("/")
            said = wire.decode(message.payload)
            if subtopic == "set":
                self._home.switch(name, said, self._now)
                continue
            self._commentary.tell(self._now, subtopic, said)
            if subtopic == "alert" and said["status"] in ("raised", "escalated"):
                self._call(said)

    def _call(self, alert: dict[str, Any]) -> None:
        """Sam misses the call in the late afternoon, so it goes on to Alex."""
        carer = alert["to"][-1]
        if self._home.carer or (carer == "Sam" and 17 * 3600 < self._now < 18 * 3600):
            return
        arrives = self._now + _ANSWERS_AFTER_S + _ARRIVES_AFTER_S
        self._home.carer = (carer, arrives)
        self._answers.append((self._now + _ANSWERS_AFTER_S, {"alert": alert["id"], "answer": "on_my_way", "by": carer}))
        if alert["kind"] == "urgent":
            self._answers.append((arrives + 60, {"alert": alert["id"], "answer": "resolved", "by": carer}))

    async def _tell_cases(self) -> None:
        await self._hub.committer.flush()
        cases = await self._hub.committer.use_store(lambda store: store.cases("mila"))
        for case in (case for case in cases if case.id not in self._cases_told):
            self._cases_told.add(case.id)
            if "#" in case.response:
                room = f"At {case.context['temperature']:g} °C and {case.context['light']:g} lx"
                outcome = "was followed by calm" if case.calm else "did not help"
                self._commentary.say(
                    self._now, "learns", f"{room}, “{spoken(case.response.partition('#')[0])}” {outcome}"
                )
