"""A made-up past for a data folder, so that every view has something to show."""

import math
import random
import time
from contextlib import closing

from insension_hub.messages import journal
from insension_hub.messages.effects import Case, Minute
from insension_hub.storage.history import History
from insension_hub.storage.store import Batch, Store


def fill(folder, resident, days, minute_days=2, response="dim_the_light"):
    chance, now, records = random.Random(resident), int(time.time() // 60 * 60), []
    folder.mkdir(parents=True, exist_ok=True)
    with closing(Store(folder)) as store, closing(History(folder)) as history:
        history.db.execute("PRAGMA synchronous = OFF")
        state, left = "neutral", 0
        for start in range(now - days * 86_400, now, 60):
            hour, left = start % 86_400 / 3600, left - 1
            if left < 0:
                awake = 7 < hour < 21
                state = chance.choices(
                    ["neutral", "pleasure", "displeasure", "not_seen"], [30, 12 * awake, 1 + 3 * awake, 1]
                )[0]
                left = chance.randint(*{"neutral": (10, 50), "displeasure": (1, 4)}.get(state, (4, 20)))
                if state == "displeasure":
                    records += _episode(resident, start, 60 * left, response, chance)
            signs = {"pleasure": ("smile",), "displeasure": ("smile", "eyes_closed") if left % 2 else ("cry",)}.get(
                state, ()
            )
            daylight = max(0, math.sin((hour - 7) / 13 * math.pi)) * (7 < hour < 20)
            room = {"temperature": round(19 + 2.5 * daylight, 1), "light": round(600 * daylight)}
            minute = Minute(start, {state: 60}, signs, room, 0.3 * (state == "displeasure"), start + 30)
            records.append((resident, start, minute))
            if start >= now - minute_days * 86_400:
                history.add_minute(resident, minute)
        store.commit(Batch(records=records))


def _episode(resident, at, lasted, response, chance):
    name, calm = f"{resident}-{at}", lasted <= 120
    signs = ("smile", "eyes_closed")
    entries = [
        (at, journal.EpisodeOpened(signs=signs, episode=at)),
        (at, journal.ResponseStarted(name, response, episode=at)),
        (at + 1, journal.ResponseConfirmed(name, episode=at)),
    ]
    if not calm:
        after = chance.randint(10, 90)
        entries += [
            (at + 60, journal.AlertCalled(name, "displeasure", ("Sam",), signs=signs, episode=at)),
            (at + 61, journal.PushLeft(name, "Sam", episode=at)),
            (at + 60 + after, journal.Answered(name, "on_my_way", after, by="Sam", episode=at)),
        ]
    entries.append((at + lasted + 30, journal.EpisodeEnded(lasted, signs=signs, episode=at)))
    case = Case(name, at, f"{response}#1", {"light": chance.uniform(0, 900), "time of day": "evening"}, calm)
    return [(resident, at, case), *((resident, when, entry) for when, entry in entries)]
