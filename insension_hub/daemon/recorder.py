"""Recording all that a hub would hear, for `replay`."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from insension_hub.daemon import mqtt
from insension_hub.daemon.home_assistant import HomeAssistantLink
from insension_hub.household import Household
from insension_hub.messages import wire
from insension_hub.messages.addresses import redacted
from insension_hub.messages.events import EntityState
from insension_hub.messages.recording import Line
from insension_hub.rules.resident import Rules
from insension_hub.rules.settings import Settings

_NOT_FOR_SHARING = ("entity_picture", "entity_picture_local", "access_token", "latitude", "longitude", "user_id")


class Recorder:
    """It only listens, so it can run beside the hub."""

    def __init__(self, settings: Settings, rules: dict[str, Rules], write: Callable[[Line], None]) -> None:
        self._write = write
        self._secrets = frozenset(secret for hers in rules.values() for secret in hers.secrets)
        self._began = time.monotonic()
        self._household = Household(lambda *_: None, lambda _: None, lambda *_: None)
        for resident, hers in rules.items():
            self._household.admit(resident, hers, 0)
        self._mqtt = mqtt.MqttLink(settings, secrets.token_hex(4), self._receive, None)
        self._mqtt.listen_to(self._household.topics)
        self._home = HomeAssistantLink(home, self) if (home := settings.home_assistant) else None
        if self._home:
            self._home.follow(self._household.entities)

    async def run(self, seconds: float | None) -> None:
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds), asyncio.TaskGroup() as tasks:
                    for link in filter(None, (self._mqtt, self._home)):
                        tasks.create_task(link.run())
        finally:
            self._write(Line(self._t()))
            if self._home:
                await self._home.close()

    def entity_changed(self, event: EntityState) -> None:
        attributes = {key: value for key, value in event.attributes.items() if key not in _NOT_FOR_SHARING}
        self._write(
            Line(self._t(), entity=event.entity, state=event.state, attributes=redacted(attributes, self._secrets))
        )
        if self._home and "entity_id" in event.attributes:
            self._household.report(event, 0)
            self._home.follow(self._household.entities)

    def button_pressed(self, action: str, reply: str) -> None:
        """A replay raises alerts of its own, which these answers would not fit."""

    def home_described(self, config: dict[str, Any]) -> None:
        """A replay takes the time zone from `--start`, and units from the entities."""

    def _receive(self, topic: str, payload: bytes, retained: bool) -> None:
        with suppress(wire.BadPayloadError):
            self._write(Line(self._t(), topic, wire.decode(payload), retained))

    def _t(self) -> float:
        return round(time.monotonic() - self._began, 3)
