"""A made-up past, so that the report and the trends have something to show. Discomfort tends to follow her feeds."""

import math
import random
from collections.abc import Iterator
from datetime import datetime

from insension_hub.messages import journal
from insension_hub.messages.effects import Minute
from insension_hub.messages.vocabulary import SEEMS_ASLEEP
from insension_hub.messages.words import DAY, HOUR, MINUTE

FEEDS_AT = (7.5, 12, 16, 19)
_SIGNS = {"pleasure": ("smile",), "displeasure": ("smile", "eyes_closed")}

Record = tuple[float, journal.Entry | Minute]


def records(resident: str, days: int, end: float, response: str) -> Iterator[Record]:
    chance, start = random.Random(resident), int(end - days * DAY) // 60 * 60
    midnight = datetime.fromtimestamp(start).astimezone().replace(hour=0, minute=0).timestamp()
    usual = (midnight + day * DAY + hour * HOUR for day in range(days + 1) for hour in FEEDS_AT)
    feeds = {int(at // MINUTE + chance.randint(-70, 70)) * 60 for at in usual}
    state, left, fed_at, slept = "neutral", 0, -math.inf, False
    for at in range(start, int(end) // 60 * 60, 60):
        hour, left = (at - midnight) % DAY / HOUR, left - 1
        is_day = 6.5 < hour < 20.5
        if at in feeds or chance.random() < 1 / 9000:
            note, lasted = ("feed", 0) if at in feeds else chance.choice([("seizure", 60), ("vomit", 0)])
            fed_at = at if at in feeds else fed_at
            yield at, journal.Noted(f"{resident}-{at}", note, at, at + lasted, by="Sam")
        if left <= 0 and state != "neutral":
            state, left = "neutral", 3
        elif left <= 0 and chance.random() < (5 if at - fed_at < HOUR else 1 if is_day else 0.5) / 450:
            state, left = "displeasure", chance.choice([1, 1, 2, 2, 3, 4, 6, 9])
            yield from _episode(resident, at, 60 * left, response, chance)
        elif left <= 0 and is_day and chance.random() < 1 / 50:
            state, left = chance.choice(["pleasure"] * 5 + ["not_seen"]), chance.randint(4, 20)
        asleep = not is_day and state == "neutral" and left <= 0
        daylight = max(0.0, math.sin((hour - 7) / 13 * math.pi)) * (7 < hour < 20)
        room: dict[str, float | str] = {"temperature": round(19 + 2.5 * daylight, 1), "light": round(600 * daylight)}
        signs, doubt = (SEEMS_ASLEEP,) if asleep else _SIGNS.get(state, ()), 0.3 * (state == "displeasure")
        yield at, Minute(at, {state: 60}, signs, room, doubt, at + 30, woke=slept and not asleep)
        slept = asleep


def _episode(resident: str, at: int, lasted: int, response: str, chance: random.Random) -> Iterator[Record]:
    name, signs, after = f"{resident}-{at}", _SIGNS["displeasure"], chance.randint(10, 90)
    yield at, journal.EpisodeOpened(signs=signs, episode=at)
    yield at, journal.ResponseStarted(name, response, episode=at)
    yield at + 1, journal.ResponseConfirmed(name, episode=at)
    if lasted > 2 * MINUTE:
        yield at + 60, journal.AlertCalled(name, "displeasure", ("Sam",), signs=signs, episode=at)
        yield at + 61, journal.PushLeft(name, "Sam", episode=at)
        yield at + 60 + after, journal.Answered(name, "on_my_way", after, by="Sam", episode=at)
        yield at + lasted + 30, journal.AlertClosed(name, "passed", episode=at)
    yield at + lasted + 30, journal.EpisodeEnded(lasted, signs=signs, episode=at)
