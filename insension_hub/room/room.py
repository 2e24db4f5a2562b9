"""A room, and all that its residents share."""

from dataclasses import dataclass, field

from insension_hub.messages.events import EntityState, Recalled, RoomMessage, Sighting
from insension_hub.messages.turn import Turn
from insension_hub.messages.words import MINUTE, word
from insension_hub.room import frigate
from insension_hub.room.facts import Fact
from insension_hub.room.frigate import FrigateFeed
from insension_hub.room.holds import Devices, HeldDevices
from insension_hub.room.presence import Presence, Sighted
from insension_hub.room.readings import Readings
from insension_hub.room.sources import Source, Sources
from insension_hub.rules.conditions import Value
from insension_hub.rules.resident import Rules
from insension_hub.rules.sources import sound_of

PERSON, OBJECT = "person:", "object:"

RoomNews = Sighting | RoomMessage | EntityState | Recalled


@dataclass
class RoomMemory:
    """What one resident's snapshot keeps of her room."""

    sources: dict[str, Source] = field(default_factory=dict)
    readings: dict[str, Fact] = field(default_factory=dict)
    failed_readings: dict[str, float] = field(default_factory=dict)
    people: list[Sighted] = field(default_factory=list)
    objects: list[Sighted] = field(default_factory=list)
    devices: HeldDevices = field(default_factory=HeldDevices)
    sounds: dict[str, float] = field(default_factory=dict)
    """Frigate's labels that are on."""


class Room:
    def __init__(self, name: str, devices: Devices) -> None:
        """Every room has the same `devices`, since residents of different rooms may share one."""
        self.name, self.devices = name, devices
        self.residents: dict[str, Rules] = {}
        self.sources: dict[str, Sources] = {}
        self.readings = Readings()
        self.people, self.objects = Presence(5 * MINUTE), Presence(30 * MINUTE)
        self.frigate: dict[str, FrigateFeed] = {}
        """Each resident's feed. Those who name the same camera and zone have the same one."""
        self.revision = 0
        """It rises whenever a reading, a person or an object may have changed."""

    @property
    def topics(self) -> list[str]:
        feeds = (topic for feed in self.frigate.values() for topic in feed.topics)
        return list(dict.fromkeys((*self.readings.topics, *feeds)))

    def house(self, resident: str, rules: Rules) -> None:
        """Take a resident in, or take her new rules."""
        sources = self.sources.setdefault(resident, Sources())
        if before := self.residents.get(resident):
            for name in before.declared_sources.keys() - rules.declared_sources.keys():
                sources.forget(name)
            for name in (name for name, source in before.sources.items() if source != rules.sources.get(name)):
                sources.forget_advice(name, sound_of(name))
        self.residents[resident] = rules
        self._follow()

    def leave(self, resident: str) -> None:
        del self.residents[resident], self.sources[resident]
        self._follow()

    def hear(self, news: RoomNews, turn: Turn) -> None:
        self.revision += 1
        if isinstance(news, EntityState):
            self.readings.hear_entity(news, turn)
        elif isinstance(news, RoomMessage):
            self.readings.hear_message(news, turn)
            for feed in dict.fromkeys(self.frigate.values()):
                feed.hear(news, turn.now, self._own_names)
        elif isinstance(news, Recalled):
            self._recall(news.holding, turn.now)
        else:
            if news.people is not None:
                others = {name: sure for name, sure in news.people.items() if name not in self._own_names}
                self.people.observe(news.source, others, turn.now)
            if news.objects is not None:
                self.objects.observe(news.source, news.objects, turn.now)

    def memory_for(self, resident: str) -> RoomMemory:
        rules, readings = self.residents[resident], self.readings
        return RoomMemory(
            self.sources[resident].known,
            {name: readings.facts[gauge] for name, gauge in rules.gauges.items() if gauge in readings.facts},
            {name: readings.failed_at[gauge] for name, gauge in rules.gauges.items() if gauge in readings.failed_at},
            self.people.sighted(),
            self.objects.sighted(),
            self.devices.memory_for(resident, rules.devices),
            self.frigate[resident].sounds.labels_on if resident in self.frigate else {},
        )

    def restore(self, resident: str, memory: RoomMemory) -> None:
        """What a roommate has already heard is newer, and stays."""
        self.revision += 1
        self.sources[resident].known.update(memory.sources)
        for name, gauge in self.residents[resident].gauges.items():
            if (fact := memory.readings.get(name)) and fact.source in (gauge.topic, gauge.entity):
                self.readings.facts.setdefault(gauge, fact)
            if name in memory.failed_readings:
                self.readings.failed_at.setdefault(gauge, memory.failed_readings[name])
        self.people.restore(memory.people)
        self.objects.restore(memory.objects)
        self.devices.restore(memory.devices)
        if feed := self.frigate.get(resident):
            feed.sounds.restore(memory.sounds)

    @property
    def _own_names(self) -> set[str]:
        return {word(rules.name) for rules in self.residents.values()}

    def _follow(self) -> None:
        self.revision += 1
        self.readings.follow(gauge for rules in self.residents.values() for gauge in rules.gauges.values())
        feeds, self.frigate = list(self.frigate.values()), {}
        for resident, rules in self.residents.items():
            if rules.frigate:
                feeds.append(frigate.FrigateFeed(rules.frigate, self.people, self.objects))
                self.frigate[resident] = next(feed for feed in feeds if feed.rules == rules.frigate)

    def _recall(self, holding: dict[str, Value], now: float) -> None:
        self.readings.facts = {
            gauge: Fact(holding[name], "diary", now, temperature=gauge.is_temperature)
            for rules in self.residents.values()
            for name, gauge in rules.gauges.items()
            if name in holding
        }
        for prefix, presence in ((PERSON, self.people), (OBJECT, self.objects)):
            there = {name.removeprefix(prefix): 1.0 for name in holding if name.startswith(prefix)}
            presence.observe("diary", there, now)
