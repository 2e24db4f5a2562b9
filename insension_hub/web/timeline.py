"""A day minute by minute, and weeks against her usual."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from datetime import date, datetime, time, timedelta
from itertools import groupby
from statistics import median
from typing import Any

from aiohttp import web

from insension_hub.messages.effects import Minute
from insension_hub.messages.vocabulary import SEEMS_ASLEEP
from insension_hub.messages.words import DAY, HOUR, MINUTE
from insension_hub.reports import happenings, sleep
from insension_hub.reports.happenings import Happening
from insension_hub.storage.history import History
from insension_hub.storage.store import Store
from insension_hub.web.request import PageRequest

WIDTH = 1000
WEEKS = 12
MOST_ROWS = 8
SEEN = ("pleasure", "displeasure", "neutral", "unsure")


async def day(request: PageRequest) -> web.Response:
    resident, today = request.resident, request.local(request.wall).date()
    try:
        shown = min(today, max(date.fromisoformat(request["day"]), today - timedelta(400)))
    except ValueError:
        shown = today
    zone, hour = request.backend.locale.zone, int(request.number("hour", -1))
    start, end = (datetime.combine(shown + timedelta(days), time(), zone).timestamp() for days in (0, 1))
    if 0 <= hour < 24:
        start = datetime.combine(shown, time(hour), zone).timestamp()
        end = start + HOUR

    def gather(store: Store, history: History) -> dict[str, Any]:
        told = happenings.read(store, resident.id, start, end)
        return {"told": told, **_chart(history.minutes(resident.id, start, end), told, start, end)}

    await request.backend.settled()
    found = await request.read(gather)
    return request.page(
        "timeline",
        resident=resident,
        shown=shown,
        hour=hour if 0 <= hour < 24 else None,
        start=start,
        end=end,
        before=shown - timedelta(1),
        after=shown + timedelta(1) if shown < today else None,
        words=list(resident.learning.words),
        **found,
    )


def state_of(minute: Minute) -> str:
    """Five seconds of displeasure mark the minute."""
    return (
        "displeasure"
        if minute.seconds.get("displeasure", 0) >= 5
        else max(minute.seconds, key=lambda s: minute.seconds[s])
    )


def _chart(minutes: list[Minute], told: list[Happening], start: float, end: float) -> dict[str, Any]:
    scale = WIDTH / (end - start)

    def runs(key: Callable[[Minute], Hashable]) -> Iterator[tuple[Any, float, float]]:
        """Stretches of minutes that are alike and follow each other."""
        for (value, _), run in groupby(
            enumerate(minutes), lambda each: (key(each[1]), each[1].start - each[0] * MINUTE)
        ):
            first, *rest = (minute for _, minute in run)
            if value:
                yield (
                    value,
                    round((first.start - start) * scale, 1),
                    round(max(4.0, (1 + len(rest)) * MINUTE * scale), 1),
                )

    counts = Counter(sign for minute in minutes for sign in minute.signs)
    signs = sorted(counts, key=lambda sign: (sign != SEEMS_ASLEEP, -counts[sign]))[:MOST_ROWS]
    numbers = defaultdict(list)
    for minute in minutes[:: 1 + len(minutes) // 300]:
        for name, value in minute.room.items():
            if not isinstance(value, str):
                numbers[name].append(((minute.start - start) * scale, value))
    lines = {}
    for name, points in list(numbers.items())[:MOST_ROWS]:
        low, high = min(value for _, value in points), max(value for _, value in points)
        path = " ".join(
            f"{x:.0f},{26 - 22 * ((value - low) / (high - low) if high > low else 0.5):.0f}" for x, value in points
        )
        lines[name] = (path, low, high)
    return {
        "states": sorted(runs(state_of), key=lambda run: run[0] == "displeasure"),
        "signs": {sign: list(runs(lambda minute, sign=sign: sign in minute.signs)) for sign in signs},  # type: ignore[misc]
        "lines": lines,
        "sleep": sleep.of(minutes),
        "marked": [
            (round((each.at - start) * scale, 1), round(max(4.0, (each.lasted or 0) * scale), 1))
            for each in told
            if each.kind == "label"
        ],
        "alerts": [round((each.at - start) * scale) for each in told if each.calls and each.at >= start],
        "responses": [round((each.at - start) * scale) for each in told if each.tried and each.at >= start],
        "totals": sum((Counter(minute.seconds) for minute in minutes), Counter[str]()),
    }


async def trends(request: PageRequest) -> web.Response:
    resident, wall = request.resident, request.wall
    totals = await request.read(lambda store, _: store.totals(resident.id, wall - WEEKS * 7 * DAY, wall, 7 * DAY))
    labels = await request.read(lambda store, _: store.labels.of(resident.id))
    marked = Counter[str]()
    for label in (each for each in labels if each.origin == "carer" and not each.sign and each.end > wall - 7 * DAY):
        marked[resident.learning.words.get(label.word, label.word)] += 1
    weeks = []
    for number in range(WEEKS):
        seconds = totals.get(number, {})
        seen = sum(seconds.get(state, 0) for state in SEEN)
        # Minutes in each hour seen, so that a week with the camera off does not look like a good one.
        rates = {state: 60 * seconds.get(state, 0) / seen for state in SEEN} if seen >= HOUR else None
        weeks.append({"start": wall - (WEEKS - number) * 7 * DAY, "seen": seen, "rates": rates})
    earlier = [week["rates"] for week in weeks[:-1] if week["rates"]]
    usual = {state: median(rates[state] for rates in earlier) for state in SEEN} if len(earlier) >= 2 else None  # type: ignore[index]
    return request.page("trends", resident=resident, weeks=weeks, usual=usual, marked=marked)
