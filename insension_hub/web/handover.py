"""A shift on one sheet."""

from collections import Counter
from typing import NamedTuple

from aiohttp import web

from insension_hub.messages.words import HOUR
from insension_hub.reports import happenings
from insension_hub.reports.happenings import Happening
from insension_hub.storage.history import History
from insension_hub.storage.store import Store
from insension_hub.web import live
from insension_hub.web.request import PageRequest

SHIFTS = (8, 12, 24)


class Sheet(NamedTuple):
    happened: list[Happening]
    seconds: Counter[str]
    unseen: float

    @property
    def episodes(self) -> int:
        return sum(each.kind == "episode" and not each.is_false_alarm for each in self.happened)

    @property
    def urgent(self) -> int:
        return sum(each.alert_kind == "urgent" and not each.is_false_alarm for each in self.happened)


async def shift(request: PageRequest) -> web.Response:
    hours, end, residents = min(max(request.number("hours", SHIFTS[0]), 1), SHIFTS[-1]), request.wall, request.residents
    start = end - hours * HOUR
    await request.backend.settled()

    def one(store: Store, history: History, resident: str) -> Sheet:
        seconds = Counter(history.totals(resident, start, end))
        happened = [
            each
            for each in happenings.read(store, resident, start, end + 1)
            if each.kind not in ("label", "edit", "looked")
        ]
        # Time for which there is no record at all is time in which the hub was not running.
        return Sheet(
            happened, seconds, end - start - sum(value for state, value in seconds.items() if state != "not_seen")
        )

    found = await request.read(lambda store, history: [one(store, history, each.id) for each in residents])
    return request.page(
        "handover",
        shifts=SHIFTS,
        hours=hours,
        start=start,
        end=end,
        sheets=sorted(
            zip(residents, found, strict=True),
            key=lambda pair: (live.need(pair[0])[:2], -pair[1].urgent, -pair[1].episodes),
        ),
    )
