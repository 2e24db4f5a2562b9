"""Ending a resident's care on purpose: removing her, which keeps her data, or erasing her.

A mark in the data folder asks for it, so that it is finished even after a crash. Once her data are gone, an erasure
becomes a removal, so that a mark which waits for the broker cannot erase what is imported meanwhile.
"""

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Literal, get_args

import aiomqtt

from insension_hub.daemon import data_folder, discovery, mqtt
from insension_hub.daemon.archive import Archive
from insension_hub.daemon.committer import Committer
from insension_hub.daemon.mqtt import MqttLink
from insension_hub.daemon.roster import Roster
from insension_hub.errors import HubError
from insension_hub.messages.effects import PREFIX
from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.rules import folder, versions
from insension_hub.rules.settings import Settings
from insension_hub.storage import erasing
from insension_hub.storage.store import Store

Way = Literal["erase", "remove"]
WAIT_S = 120
LOOK_EVERY_S = 0.5

log = logging.getLogger(__name__)


def is_held(settings: Settings, resident: str) -> bool:
    with closing(Store.if_there(settings.data_dir)) as store:
        return bool(folder.ID.fullmatch(resident)) and (
            folder.file_of(settings.rules_dir, resident).exists() or resident in store.residents()
        )


def ask(settings: Settings, resident: str, way: Way) -> None:
    """The file goes first, since one that is found beside a mark has been put back."""
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    file, removed = folder.file_of(settings.rules_dir, resident), folder.removed_file(settings.rules_dir, resident)
    if file.exists():
        file.replace(removed)
    _mark(settings.data_dir, resident, way).touch()
    if way == "erase":
        removed.unlink(missing_ok=True)
        versions.erase(file)


def _mark(data: Path, resident: str, way: Way) -> Path:
    return data / f"{way}-{resident}"


def _note_erased(data: Path, resident: str) -> None:
    _mark(data, resident, "erase").replace(_mark(data, resident, "remove"))


async def clear_retained(address: mqtt.Mqtt, resident: str) -> None:
    """Whatever is retained under her id, whoever sent it. Clearing the discovery topic removes her entities."""
    topics = {discovery.topic(resident)}
    async with mqtt.client(address) as client:
        await client.subscribe(f"{PREFIX}/{resident}/#")
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                async for message in client.messages:
                    topics |= {message.topic.value} if message.retain else set()
        for topic in topics:
            await client.publish(topic, b"", qos=1, retain=True)


class Departures:
    def __init__(self, data: Path, roster: Roster, link: MqttLink, committer: Committer, archive: Archive) -> None:
        self.waiting: dict[str, Phrase] = {}
        """What each unfinished departure waits for."""
        self._data, self._roster, self._link, self._committer, self._archive = data, roster, link, committer, archive
        self._working = asyncio.Lock()

    async def run(self) -> None:
        while True:
            await self.carry_out()
            await asyncio.sleep(LOOK_EVERY_S)

    async def carry_out(self) -> None:
        """As far as can be done now. Whatever fails is tried again."""
        async with self._working:
            waiting = {}
            asked = {
                mark.name.removeprefix(f"{way}-"): way
                for way in reversed(get_args(Way))
                for mark in self._data.glob(f"{way}-*")
            }
            for resident, way in asked.items():
                if way == "remove" and await self._roster.take_back(resident):
                    _mark(self._data, resident, "remove").unlink(missing_ok=True)
                elif why := await self._finish(resident, way):
                    waiting[resident] = why
            self.waiting = waiting

    async def _finish(self, resident: str, way: Way) -> Phrase | None:
        if not self._roster.see_off(resident):
            return phrase("a device must first be put back as it was, which needs Home Assistant")
        self._link.forget(f"{PREFIX}/{resident}/", discovery.topic(resident))
        try:
            await self._archive.filed()
            await self._committer.flush()
            if way == "erase":
                await self._erase(resident)
            if self._link.address is None or not self._link.up.is_set():
                raise aiomqtt.MqttError("the broker is away")
            await clear_retained(self._link.address, resident)
            _mark(self._data, resident, "remove").unlink(missing_ok=True)
        except aiomqtt.MqttError:
            return phrase("the entities in Home Assistant go when the MQTT broker is back")
        except (sqlite3.Error, OSError):
            return phrase("the disk is busy or failing")
        return None

    async def _erase(self, resident: str) -> None:
        await self._committer.use_store(partial(erasing.from_store, resident=resident))
        await self._archive.use_history(partial(erasing.from_history, resident=resident))
        erasing.from_files(self._data, resident)
        _note_erased(self._data, resident)
        log.info("A resident has been erased")


async def from_outside(settings: Settings, resident: str, way: Way, warn: Callable[[str], None]) -> None:
    """A running hub does it itself, after undoing her responses."""
    ask(settings, resident, way)
    try:
        with data_folder.open_data(settings.data_dir) as (store, history):
            if way == "remove":
                return  # The hub undoes her responses and lets her go at its next start.
            erasing.from_store(store, resident)
            erasing.from_history(history, resident)
            erasing.from_files(settings.data_dir, resident)
            _note_erased(settings.data_dir, resident)
    except data_folder.InUseError:
        for _ in range(WAIT_S * 5):
            if not any(_mark(settings.data_dir, resident, each).exists() for each in get_args(Way)):
                return
            await asyncio.sleep(0.2)
        raise HubError(
            "The hub has not finished: it waits for the broker, or to undo a response. It goes on by itself"
        ) from None
    try:
        if not settings.embeds_broker:
            await clear_retained(await mqtt.find(settings), resident)
        _mark(settings.data_dir, resident, "remove").unlink(missing_ok=True)
    except (aiomqtt.MqttError, HubError, OSError):
        warn("The broker is out of reach, so her retained topics and entities go when the hub next runs")
