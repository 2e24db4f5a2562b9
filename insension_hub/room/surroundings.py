"""One resident's surroundings: what holds in her room now, what held then, and whether her conditions are met."""

import math
from collections.abc import Collection
from zlib import crc32

from insension_hub.messages.turn import Turn
from insension_hub.messages.words import spoken, word
from insension_hub.room import frigate
from insension_hub.room.facts import Fact, Timeline
from insension_hub.room.room import OBJECT, PERSON, Room
from insension_hub.rules.conditions import Clause, Clauses, Value
from insension_hub.rules.resident import Rules
from insension_hub.rules.values import as_celsius

_NOBODY, _ANYBODY = ("none", "nobody", "off"), ("any", "anyone", "someone", "on")


class Surroundings:
    """Only `adopt` and `update` change it."""

    def __init__(self, room: Room, rules: Rules, true_since: dict[str, float], situation: str | None) -> None:
        self.room = room
        self.readings: dict[str, Fact] = {}
        self.people: dict[str, Fact] = {}
        self.objects: dict[str, Fact] = {}
        self.holding: dict[str, Value] = {}
        """Everything that holds, by name: readings, `person:…` and `object:…`."""
        self.timeline = Timeline()
        self.situation = situation
        self.minute_of_day = self._weekday = 0
        self._seems_asleep = False
        self.true_since = true_since
        """For the clauses with `for` that are true now."""
        self._lasted: set[Clause] = set()
        self.adopt(room, rules)

    def adopt(self, room: Room, rules: Rules) -> None:
        self.room, self._rules = room, rules
        lasting = (clause for _, clauses in rules.conditions() for clause in clauses if clause.lasting)
        self._lasting = {clause: f"{crc32(repr(clause).encode()):08x}" for clause in lasting}
        self._valid_until, self._revision = -math.inf, -1

    def update(self, turn: Turn, chosen: str | None, *, seems_asleep: bool) -> None:
        """Bring everything up to the turn's time. `chosen` is a situation that a carer has set."""
        if self._revision != self.room.revision or turn.is_past(self._valid_until):
            self._refresh(turn)
        turn.wait_until(self._valid_until)
        local = turn.local_time
        self.minute_of_day = local.hour * 60 + local.minute
        self._weekday, self._seems_asleep = local.weekday(), seems_asleep
        turn.wake_at_next_minute()
        # Situations may ask how long something has been so, and other conditions how long a situation has.
        self._time_clauses(turn)
        before, self.situation = self.situation, chosen if chosen in self._rules.situations else self._first_situation()
        if self.situation != before:
            self._time_clauses(turn)

    def holds(self, clauses: Clauses, *, fresh: bool = False) -> bool:
        """Whether every clause is true. One about a stale or missing reading is false."""
        return all(
            (not clause.lasting or clause in self._lasted) and self._true(clause, fresh=fresh) for clause in clauses
        )

    def last_held(self, clauses: Clauses) -> bool:
        """Like `holds`, but a reading that has been lost keeps its last value. A dead sensor must not hide distress."""
        return all(
            _compare(clause, fact.value, fact.temperature)
            if clause.subject not in self.readings and (fact := self.last_reading(clause.subject))
            else self.holds((clause,))
            for clause in clauses
        )

    def may_hold(self, clauses: Clauses) -> bool:
        """Whether every clause that can be read is true."""
        return self.holds(tuple(clause for clause in clauses if self.can_tell((clause,))))

    def last_reading(self, name: str) -> Fact | None:
        gauge = self._rules.gauges.get(name)
        return self.room.readings.facts.get(gauge) if gauge else None

    def can_tell(self, clauses: Clauses) -> bool:
        return all(clause.subject in self.readings or clause.subject not in self._rules.gauges for clause in clauses)

    @property
    def carers_in_room(self) -> list[str]:
        return [
            carer.name
            for carer in self._rules.carers
            if word(carer.name) in self.people or (carer.in_room_when and self.holds(carer.in_room_when, fresh=True))
        ]

    @property
    def named_people(self) -> list[str]:
        return [spoken(name) for name in self.people if not name.startswith(frigate.STRANGER)]

    @property
    def others(self) -> int:
        """How many people are with her."""
        return _count(self.people)

    def _refresh(self, turn: Turn) -> None:
        last = ((name, self.last_reading(name)) for name in self._rules.gauges)
        self.readings = {name: fact for name, fact in last if fact and not turn.is_past(fact.ends)}
        self.people, self.objects = self.room.people.present(turn.now), self.room.objects.present(turn.now)
        facts = (*self.readings.values(), *self.people.values(), *self.objects.values())
        self._valid_until, self._revision = min((fact.ends for fact in facts), default=math.inf), self.room.revision
        self.holding = {name: fact.value for name, fact in self.readings.items()}
        self.holding |= {PERSON + name: "on" for name in self.people} | {OBJECT + name: "on" for name in self.objects}
        self.timeline.record(turn.now, self.holding)

    def _first_situation(self) -> str | None:
        for name, situation in self._rules.situations.items():
            # A reading of unknown age is no reason to stop watching someone.
            fresh = not situation.watch and name != self.situation
            if situation.when and self.holds(situation.when, fresh=fresh):
                return name
        return None

    def _time_clauses(self, turn: Turn) -> None:
        if not (self._lasting or self.true_since):
            return
        true = {clause: key for clause, key in self._lasting.items() if self._true(clause, fresh=False)}
        self.true_since = {key: self.true_since.get(key, turn.now) for key in true.values()}
        self._lasted = {
            clause for clause, key in true.items() if turn.wait_until(self.true_since[key] + clause.lasting)
        }

    def _true(self, clause: Clause, *, fresh: bool) -> bool:
        if clause.goes_by_the_clock:
            return clause.holds_at(self._weekday, self.minute_of_day)
        if clause.subject in ("situation", "seems_asleep"):
            asleep = "on" if self._seems_asleep else "off"
            return _compare(clause, word(self.situation or "none") if clause.subject == "situation" else asleep)
        if clause.subject in ("people", "objects"):
            return _among(clause, self.people if clause.subject == "people" else self.objects)
        fact = self.readings.get(clause.subject)
        return fact is not None and (fact.fresh or not fresh) and _compare(clause, fact.value, fact.temperature)


def _compare(clause: Clause, value: Value, temperature: bool = False) -> bool:
    def listed(values: tuple[Value, ...]) -> bool:
        return value in values or (temperature and value in map(_as_celsius, values))

    if listed(clause.excluded) or (clause.values and not listed(clause.values)):
        return False
    return _within(clause, value, temperature)


def _within(clause: Clause, value: Value, temperature: bool = False) -> bool:
    if clause.below is None and clause.above is None:
        return True
    below, above = clause.below, clause.above
    return (
        not isinstance(value, str)
        and (below is None or value < (below.celsius if temperature else below.plain))
        and (above is None or value > (above.celsius if temperature else above.plain))
    )


def _as_celsius(value: Value) -> Value:
    return value if isinstance(value, str) else as_celsius(value)


def _among(clause: Clause, present: Collection[str]) -> bool:
    count = _count(present)

    def there(value: Value) -> bool:
        return count == 0 if value in _NOBODY else count > 0 if value in _ANYBODY else value in (count, *present)

    return all(map(there, clause.values)) and not any(map(there, clause.excluded)) and _within(clause, count)


def _count(names: Collection[str]) -> int:
    """Those who are only counted may be the same as those who are named."""
    counted = sum(name.startswith(frigate.STRANGER) for name in names)
    return max(counted, len(names) - counted)
