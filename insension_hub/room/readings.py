"""Readings from topics and entities, each with its unit and age."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from insension_hub.messages.effects import Warn
from insension_hub.messages.events import EntityState, RoomMessage
from insension_hub.messages.turn import Turn
from insension_hub.messages.words import HOUR, number, timestamp
from insension_hub.room.facts import Fact
from insension_hub.rules.conditions import Value, plain_value
from insension_hub.rules.readings import Gauge
from insension_hub.rules.values import as_celsius

STALE_AFTER_S = 2 * HOUR
GRACE_S = 60.0
"""A sensor that drops out, as all do while Home Assistant restarts, keeps its value this long, but not as fresh."""
FAILED: tuple[Value, ...] = ("unavailable", "unknown", "", "null", "nan", "inf", "infinity", -127.0)
"""What sensors send in place of a value. -127 is the answer of a thermometer whose wire is loose."""
CACHE_IS_SENT_WITHIN_S = 45.0
"""Zigbee2MQTT sends its cached values again when it starts, and half a minute after Home Assistant has."""
PLAUSIBLE_C = (-60.0, 100.0)
_WITH_A_UNIT = re.compile(r"(?i)([^°º%]{1,30}?)\s*(?:%|[°º]?\s*([cf]))\s*")
_ABSENT = object()


def is_online(payload: Any) -> bool:
    return plain_value(payload.get("state") if isinstance(payload, dict) else payload) in ("online", "on")


class Readings:
    def __init__(self) -> None:
        self.facts: dict[Gauge, Fact] = {}
        """The last value of each, even if it is stale."""
        self.failed_at: dict[Gauge, float] = {}
        """Since when each has been sending something other than a value."""
        self.topics: dict[str, list[Gauge]] = {}
        """The readings that each topic carries, or whose bridge's health it tells."""
        self.entities: dict[str, list[Gauge]] = {}
        self._offline: set[str] = set()
        self._cache_is_sent_until = -math.inf

    def follow(self, gauges: Iterable[Gauge]) -> None:
        wanted = dict.fromkeys(gauges)
        known = {gauge.read_as: fact for gauge, fact in self.facts.items()}
        kept = ((gauge, self.facts.get(gauge) or known.get(gauge.read_as)) for gauge in wanted)
        self.facts = {g: fact for g, fact in kept if fact and not (g.is_compared and isinstance(fact.value, str))}
        self.failed_at = {gauge: at for gauge, at in self.failed_at.items() if gauge in wanted}
        topics, entities = defaultdict(list), defaultdict(list)
        for gauge in wanted:
            if gauge.entity:
                entities[gauge.entity].append(gauge)
            for topic in filter(None, {gauge.topic, *gauge.health_topics, *gauge.restart_topics}):
                topics[topic].append(gauge)
        self.topics, self.entities = dict(topics), dict(entities)

    def hear_message(self, message: RoomMessage, turn: Turn) -> None:
        for gauge in self.topics.get(message.topic, ()):
            if gauge.topic == message.topic:
                self._hear_payload(gauge, message, turn)
            elif is_online(message.payload):
                self._offline.discard(message.topic)
                if message.topic in gauge.restart_topics and not message.retained:
                    self._cache_is_sent_until = turn.now + CACHE_IS_SENT_WITHIN_S
            elif message.topic in gauge.health_topics:
                self._offline.add(message.topic)
                self._lose(gauge, turn.now)

    def hear_entity(self, event: EntityState, turn: Turn) -> None:
        for gauge in self.entities.get(event.entity, ()):
            raw = event.attributes.get(gauge.field) if gauge.field else event.state
            # A measurement goes stale. A switch, a person or a player stays as it is until it is changed.
            measured = number(raw) is not None and not event.entity.startswith(("input_", "counter.", "zone."))
            lifetime = (
                (gauge.stale_after or gauge.usually_stale_after or STALE_AFTER_S) if measured else gauge.stale_after
            )
            unit = str(event.attributes.get("unit_of_measurement") or gauge.unit or "").strip("°")
            fact = Fact("", event.entity, turn.now - event.age, lifetime)
            self._store(gauge, None if event.state == "unavailable" else raw, unit, fact, turn)

    def _hear_payload(self, gauge: Gauge, message: RoomMessage, turn: Turn) -> None:
        payload = message.payload
        raw = _field(payload, gauge.field) if gauge.field and isinstance(payload, dict) else payload
        if raw is _ABSENT:
            return
        if isinstance(raw, dict | list) or (gauge.field and not (isinstance(payload, dict) or _has_failed(raw))):
            fix = f"Send a JSON object with `{gauge.field}` in it" if gauge.field else "Name its `field` in the rules"
            turn.emit(Warn(f"{message.topic}: holds no single value. {fix}"))
            return
        age = _age(payload, turn)
        lifetime = gauge.stale_after or (None if gauge.only_changes else gauge.usually_stale_after or STALE_AFTER_S)
        replayed = message.retained or (bool(gauge.restart_topics) and turn.now < self._cache_is_sent_until)
        fresh = self._offline.isdisjoint(gauge.health_topics) and (age is not None or not replayed)
        fact = Fact("", message.topic, turn.now - (age or 0), lifetime, fresh=fresh)
        self._store(gauge, raw, gauge.unit or "", fact, turn, replayed=replayed)

    def _store(self, gauge: Gauge, raw: Any, unit: str, fact: Fact, turn: Turn, *, replayed: bool = False) -> None:
        if _has_failed(raw):
            self._lose(gauge, turn.now)
            return
        if isinstance(raw, str) and (written := _WITH_A_UNIT.fullmatch(raw)) and number(written[1]) is not None:
            raw, unit = written[1], (written[2] or "").upper() or unit
        fact.value, fact.temperature = plain_value(raw), unit in ("C", "F") or gauge.is_temperature
        if gauge.is_compared and isinstance(fact.value, str) and not fact.temperature:
            turn.emit(Warn(f"{fact.source}: {raw!r:.40} is no number, so the sensor counts as failed"))
            self._lose(gauge, turn.now)
            return
        if fact.temperature:
            if (degrees := _celsius(fact.value, unit)) is None:
                turn.emit(Warn(f"{fact.source}: {fact.value!r:.40} is no temperature. Check the sensor and its `unit`"))
                self._lose(gauge, turn.now)
                return
            fact.value = degrees
        self.failed_at.pop(gauge, None)
        old = self.facts.get(gauge)
        if not (old and old.value == fact.value and replayed and not fact.fresh and old.ends > turn.now):
            self.facts[gauge] = fact

    def _lose(self, gauge: Gauge, now: float) -> None:
        self.failed_at.setdefault(gauge, now)
        if (old := self.facts.get(gauge)) and old.ends > now:
            left = min(GRACE_S, old.ends - now)
            self.facts[gauge] = Fact(old.value, old.source, now, left, fresh=False, temperature=old.temperature)


def _has_failed(raw: Any) -> bool:
    return raw is None or plain_value(raw) in FAILED or (isinstance(raw, float) and not math.isfinite(raw))


def _celsius(value: Value, unit: str) -> float | None:
    if isinstance(value, str):
        return None
    degrees = as_celsius(value, unit)
    return degrees if PLAUSIBLE_C[0] <= degrees <= PLAUSIBLE_C[1] else None


def _field(payload: Any, path: str) -> Any:
    """`a.b` is a key, or else `b` inside `a`. A part that is there and null has failed, with all that it holds."""
    if not isinstance(payload, dict):
        return None if payload is None else _ABSENT
    outer, dot, inner = path.partition(".")
    return payload[path] if path in payload else _field(payload.get(outer, _ABSENT), inner) if dot else _ABSENT


def _age(payload: Any, turn: Turn) -> float | None:
    """From `at`, or Zigbee2MQTT's `last_seen`: it repeats cached values, so a message alone proves no new reading."""
    stamp = payload.get("at", payload.get("last_seen")) if isinstance(payload, dict) else None
    if (at := number(stamp)) is not None:
        return max(0.0, turn.wall - (at / 1000 if at > 1e11 else at))
    try:
        return max(0.0, turn.wall - timestamp(datetime.fromisoformat(stamp), turn.locale.zone))  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return None
