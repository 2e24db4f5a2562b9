"""What tends to come with pleasure."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from insension_hub.messages.words import DAY, MINUTE, spoken
from insension_hub.room.room import OBJECT, PERSON

HALF_LIFE_S = 30 * DAY
ENOUGH_S = 5 * MINUTE
CLEARLY_MORE = 0.15
MAX_THINGS = 200
RESPONSE = "response:"
_EVERYTHING = ""
_LONGEST_STEP_S = 2 * MINUTE


@dataclass
class Likes:
    seen: dict[str, tuple[float, float]] = field(default_factory=dict)
    """For each thing, the seconds she was seen with it, and how many of those she showed pleasure."""
    faded_at: float | None = None
    latest: tuple[float, list[str], bool] | None = None
    """Since when she has been seen with these things, and whether with pleasure."""

    def follow(
        self, now: float, room: Mapping[str, float | str], responses: Iterable[str], *, pleased: bool | None
    ) -> None:
        """`pleased` is None while she is not seen."""
        if self.latest and 0 < now - self.latest[0] < _LONGEST_STEP_S:
            since, things, was_pleased = self.latest
            self._add(things, now - since, now, pleased=was_pleased)
        things = [name if value == "on" else f"{name}:{value}" for name, value in room.items() if type(value) is str]
        self.latest = None if pleased is None else (now, [*things, *(RESPONSE + key for key in responses)], pleased)

    def forget(self) -> None:
        self.seen.clear()

    def in_words(self, keys: Mapping[str, str]) -> list[str]:
        """`keys` gives each response's lasting key. One that has left the rules is left out."""
        names = {RESPONSE + key: name for name, key in keys.items()}
        things = (names.get(thing, thing) for thing in self.ranked())
        plain = (thing.removeprefix(PERSON).removeprefix(OBJECT) for thing in things if not thing.startswith(RESPONSE))
        return [spoken(thing).replace(":", ": ") for thing in plain]

    def _add(self, things: Iterable[str], seconds: float, now: float, *, pleased: bool) -> None:
        for thing in (_EVERYTHING, *things):
            total, pleasure = self.seen.get(thing, (0.0, 0.0))
            self.seen[thing] = (total + seconds, pleasure + seconds * pleased)
        if self.faded_at is None:
            self.faded_at = now
        if now - self.faded_at > DAY or len(self.seen) > 2 * MAX_THINGS:
            left = 0.5 ** ((now - self.faded_at) / HALF_LIFE_S)
            longest = sorted(self.seen.items(), key=lambda item: -item[1][0])[:MAX_THINGS]
            self.seen = {thing: (total * left, pleasure * left) for thing, (total, pleasure) in longest}
            self.faded_at = now

    def ranked(self) -> list[str]:
        """The things with which she shows clearly more pleasure than without, best first."""
        all_time, all_pleasure = self.seen.get(_EVERYTHING, (0.0, 0.0))
        gains = {
            thing: pleasure / total - (all_pleasure - pleasure) / (all_time - total)
            for thing, (total, pleasure) in self.seen.items()
            if min(total, all_time - total) >= ENOUGH_S
        }
        return sorted((thing for thing, gain in gains.items() if gain >= CLEARLY_MORE), key=lambda t: -gains[t])
