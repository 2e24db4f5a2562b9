"""Who is on duty: by their hours and days, by a calendar, or because they have said so."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from insension_hub.messages.events import OnShift, RotaRead, Shift
from insension_hub.messages.journal import ShiftTaken
from insension_hub.messages.turn import Turn
from insension_hub.messages.words import timestamp, word
from insension_hub.rules.conditions import Clauses
from insension_hub.rules.parts import Carer


class Cover(NamedTuple):
    start: float
    end: float
    carers: tuple[str, ...]
    """Empty in a gap."""


def _key(carer: Carer) -> str:
    """Two residents may each have a Sam, and two carers may share a phone."""
    return f"{word(carer.name)} {carer.reached_by}"


@dataclass
class Rota:
    """Times are on the wall clock."""

    on_shift: dict[str, float] = field(default_factory=dict)
    """Until when carers have said that they are on shift."""
    calendars: dict[str, tuple[Shift, ...]] = field(default_factory=dict)

    def hear(self, event: OnShift | RotaRead, team: Sequence[Carer], turn: Turn) -> None:
        if isinstance(event, RotaRead):
            self.calendars[event.entity] = event.shifts
            return
        for lapsed in [key for key, until in self.on_shift.items() if until <= turn.wall]:
            del self.on_shift[lapsed]
        for carer in (carer for carer in team if carer.name == event.carer):
            self.on_shift[_key(carer)] = turn.wall + event.seconds
            turn.emit(ShiftTaken(carer.name, event.seconds, by=event.by))

    def said_until(self, carer: Carer, wall: float) -> float | None:
        until = self.on_shift.get(_key(carer), 0.0)
        return until if wall < until else None

    def has_on_duty(self, carer: Carer, team: Sequence[Carer], wall: float, holds: Callable[[Clauses], bool]) -> bool:
        if self.said_until(carer, wall):
            return True
        return not carer.agency and holds(carer.only_when) and self._is_in_the_calendar(carer, team, wall)

    def cover(self, people: Sequence[Carer], team: Sequence[Carer], day: date, zone: tzinfo | None) -> list[Cover]:
        """One day, as far as the clock decides it. Any other condition is taken to hold."""
        stretches = (hours for carer in people for clause in carer.only_when for hours in clause.during)
        midnight, minutes = datetime.combine(day, time()), {0, 1440, *(end for hours in stretches for end in hours)}
        edges = sorted(timestamp(midnight + timedelta(minutes=minute), zone) for minute in minutes)
        shifts = (shift for carer in people for shift in self.calendars.get(carer.rota or "", ()))
        others = (*self.on_shift.values(), *(end for shift in shifts for end in (shift.start, shift.end)))
        spans = pairwise(sorted({*edges, *(at for at in others if edges[0] < at < edges[-1])}))
        runs = ((names, list(run)) for names, run in groupby(spans, lambda span: self._at(people, team, span[0], zone)))
        return [Cover(run[0][0], run[-1][1], names) for names, run in runs]

    def _at(self, people: Sequence[Carer], team: Sequence[Carer], wall: float, zone: tzinfo | None) -> tuple[str, ...]:
        local = datetime.fromtimestamp(wall, zone)

        def holds(clauses: Clauses) -> bool:
            timed = (clause for clause in clauses if clause.goes_by_the_clock)
            return all(clause.holds_at(local.weekday(), 60 * local.hour + local.minute) for clause in timed)

        staying = (carer for carer in people if not carer.has_left(local.date()))
        return tuple(carer.name for carer in staying if self.has_on_duty(carer, team, wall, holds))

    def _is_in_the_calendar(self, carer: Carer, team: Sequence[Carer], wall: float) -> bool:
        """In a calendar that names its shifts after carers, only their own count. One that is unread excuses nobody."""
        if carer.rota not in self.calendars:
            return True
        sharing = tuple(word(each.name) for each in team if each.rota == carer.rota)
        named = {shift: _named(shift.title, sharing) for shift in self.calendars[carer.rota]}
        now = (names for shift, names in named.items() if shift.start <= wall < shift.end)
        return any(word(carer.name) in names or not any(named.values()) for names in now)


@lru_cache(maxsize=1024)
def _named(title: str, team: tuple[str, ...]) -> frozenset[str]:
    """Sam B is not Sam too. A first name is enough where only one carer has it."""
    firsts = [name.partition("_")[0] for name in team]
    known_as = {first: name for first, name in zip(firsts, team, strict=True) if firsts.count(first) == 1}
    known_as |= {name: name for name in team}
    spellings = "|".join(map(re.escape, sorted(known_as, key=len, reverse=True)))
    return frozenset(known_as[found] for found in re.findall(rf"(?<![^\W_])(?:{spellings})(?![^\W_])", word(title)))
