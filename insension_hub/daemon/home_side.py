"""What the hub makes of Home Assistant: its entities, its locale, answers from phones, and its absence."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from datetime import tzinfo
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from insension_hub.care.faults import HOME_ASSISTANT
from insension_hub.daemon.broker_side import link_is_down
from insension_hub.daemon.driver import Driver
from insension_hub.daemon.phones import Phones
from insension_hub.messages.events import EntityState, Trouble
from insension_hub.messages.words import MINUTE
from insension_hub.rules.settings import Settings

if TYPE_CHECKING:
    from insension_hub.daemon.home_assistant import HomeAssistantLink

PATIENCE_S = 10 * MINUTE
"""How long it may be away, as for an update, before that is a fault."""
OFFLINE_AFTER_S = 10.0


def zone_of(settings: Settings, of_home: str | None = None) -> tzinfo | None:
    """The setting, then TZ, then Home Assistant's. None is this machine's own."""
    with suppress(ZoneInfoNotFoundError, ValueError):
        if name := settings.time_zone or ("TZ" not in os.environ and of_home):
            return ZoneInfo(name)
    return None


class HomeSide:
    def __init__(self, settings: Settings, driver: Driver, phones: Phones, can_deliver: Callable[[bool], None]) -> None:
        self._settings, self._driver, self._phones, self._can_deliver = settings, driver, phones, can_deliver
        self._going_offline: asyncio.TimerHandle | None = None
        self.link: HomeAssistantLink | None = None
        if settings.home_assistant:
            from insension_hub.daemon import (
                home_assistant,  # A second of start-up and 30 MB that others need not spend.
            )

            self.link = home_assistant.HomeAssistantLink(settings.home_assistant, self)
            self.link.on_change.append(self._link_changed)

    def follow_roster(self) -> None:
        if self.link:
            self.link.follow(self._driver.entities)
            self.link.read_all_again()
        else:
            self._lose_entities()

    def entity_changed(self, event: EntityState) -> None:
        self._driver.report(event)
        if self.link and "entity_id" in event.attributes:
            self.link.follow(self._driver.entities)

    def button_pressed(self, action: str, reply: str) -> None:
        if answer := self._phones.answer(action, reply):
            self._driver.tell(*answer)

    def home_described(self, config: dict[str, Any]) -> None:
        self._driver.relocate(
            zone=zone_of(self._settings, config.get("time_zone")),
            fahrenheit="F" in config.get("unit_system", {}).get("temperature", ""),
            language=self._settings.language or ("de" if str(config.get("language")).startswith("de") else "en"),
        )

    def _link_changed(self, up: bool) -> None:
        self._driver.tell_all(Trouble(HOME_ASSISTANT, None if up else link_is_down("Home Assistant"), PATIENCE_S))
        if self._going_offline:
            self._going_offline.cancel()
        if up:
            self._can_deliver(True)
            return
        self._lose_entities()
        patience = 0 if self.link and self.link.is_refused else OFFLINE_AFTER_S
        self._going_offline = asyncio.get_running_loop().call_later(patience, self._can_deliver, False)

    def _lose_entities(self) -> None:
        for entity in sorted(self._driver.entities):
            self._driver.report(EntityState(entity, "unavailable", resync=True))
