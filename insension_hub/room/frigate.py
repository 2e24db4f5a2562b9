"""Frigate's counts, names and health. It publishes only changes, so they hold while it says it is online."""

from collections.abc import Collection
from typing import Any

from insension_hub.messages.events import RoomMessage
from insension_hub.messages.words import HOUR, MINUTE, number, word
from insension_hub.room.frigate_sounds import SOURCE, FrigateSounds
from insension_hub.room.presence import Presence
from insension_hub.room.readings import is_online
from insension_hub.rules.readings import Frigate

STRANGER = "someone"
"""People who are counted but not named are `someone_1`, `someone_2` and so on."""
SURE_OF_A_NAME = 0.8
_COUNT_HALF_LIFE_S = 12 * HOUR
_NAME_HALF_LIFE_S = 30 * MINUTE
_MOST_PEOPLE = 20


class FrigateFeed:
    def __init__(self, rules: Frigate, people: Presence, objects: Presence) -> None:
        self.rules = rules
        self.sounds = FrigateSounds(rules)
        camera = f"{rules.prefix}/{rules.camera}"
        self.topics = [
            *(f"{rules.prefix}/{name}" for name in ("available", "events", "tracked_object_update")),
            f"{rules.prefix}/{rules.zone or rules.camera}/+",
            f"{camera}/audio/+",
            f"{camera}/status/+",
        ]
        self._people, self._objects = people, objects
        self._residents: Collection[str] = ()
        self._names: dict[str, str] = {}

    def hear(self, message: RoomMessage, now: float, residents: Collection[str]) -> None:
        """`residents` names those who live in the room, and so are not company."""
        if message.topic not in self.topics and f"{message.topic.rpartition('/')[0]}/+" not in self.topics:
            return
        path, payload = message.topic.removeprefix(f"{self.rules.prefix}/").split("/"), message.payload
        self._residents = residents
        match path:
            case ["available"] | [_, "status", "detect" | "audio"] if not is_online(payload):
                self._go_offline(path[-1], now)
            case [_, "audio", label]:
                self.sounds.hear(label, payload, now, retained=message.retained)
            case _ if message.retained:
                pass
            case ["events"] if isinstance(payload, dict) and isinstance(payload.get("after"), dict):
                self._hear_event(payload["after"], now, ended=payload.get("type") == "end")
            case ["tracked_object_update"] if isinstance(payload, dict) and payload.get("type") == "face":
                if payload.get("camera") == self.rules.camera and not self.rules.zone:
                    self._name(str(payload.get("id")), payload.get("name"), payload.get("score"), now)
            case [_, label] if label != "all" and type(payload) is int:
                self._count(word(label), payload, now)

    def _go_offline(self, part: str, now: float) -> None:
        if part != "detect":
            self.sounds.stop_listening()
        if part != "audio":
            self._people.observe(SOURCE, {}, now)
            self._objects.observe(SOURCE, {}, now)

    def _count(self, label: str, count: int, now: float) -> None:
        if label != "person":
            if count > 0:
                self._objects.confirm(SOURCE, label, 1, now, _COUNT_HALF_LIFE_S)
            else:
                self._objects.doubt(SOURCE, label, now)
            return
        # The residents are taken to be among those counted: a carer invented here would hold the hub back.
        others = count - (1 if self.rules.zone else len(self._residents))
        for place in range(1, _MOST_PEOPLE):
            if place <= others:
                self._people.confirm(SOURCE, f"{STRANGER}_{place}", 1, now, _COUNT_HALF_LIFE_S)
            else:
                self._people.doubt(SOURCE, f"{STRANGER}_{place}", now)
        if count <= 0:
            self._people.observe(SOURCE, {}, now)

    def _hear_event(self, seen: dict[str, Any], now: float, *, ended: bool) -> None:
        if seen.get("camera") != self.rules.camera or seen.get("label") != "person":
            return
        track, zones, named = str(seen.get("id")), seen.get("current_zones"), seen.get("sub_label")
        if ended or (self.rules.zone and not (isinstance(zones, list) and self.rules.zone in zones)):
            if (name := self._names.pop(track, None)) and name not in self._names.values():
                self._people.doubt(SOURCE, name, now)
        elif isinstance(named, list) and len(named) == 2:
            self._name(track, named[0], named[1], now)

    def _name(self, track: str, name: Any, score: Any, now: float) -> None:
        sure = min(number(score) or 0, 1)
        if isinstance(name, str) and sure >= SURE_OF_A_NAME and word(name) not in (*self._residents, "unknown", ""):
            if (earlier := self._names.get(track, word(name))) != word(name):
                self._people.doubt(SOURCE, earlier, now)
            self._names = dict([*self._names.items(), (track, word(name))][-_MOST_PEOPLE:])
            self._people.confirm(SOURCE, word(name), sure, now, _NAME_HALF_LIFE_S)
