"""Her diary, her day and her report, and the times to answer across a ward."""

import secrets
from datetime import date, datetime, timedelta
from pathlib import Path

from aiohttp import web

from insension_hub.errors import HubError
from insension_hub.messages import vocabulary, wire
from insension_hub.messages.phrases import phrase
from insension_hub.messages.words import DAY, MINUTE
from insension_hub.reports import answering, happenings, period, spreadsheet
from insension_hub.reports.period import Period
from insension_hub.storage.store import Store
from insension_hub.web.request import PageRequest
from insension_hub.web.wording import Wording


async def diary(request: PageRequest) -> web.Response:
    resident = request.resident
    notes = await request.read(lambda store, _: happenings.notes(store, resident.id))
    return request.page(
        "diary",
        resident=resident,
        kinds=list(dict.fromkeys([*vocabulary.NOTES, *(note.name for note in reversed(notes))]))[:16],
        notes=sorted(notes, key=lambda note: -note.at)[: None if request["all"] else 30],
        fresh_id=secrets.token_hex(6),
    )


async def note(request: PageRequest) -> web.Response:
    """The form brings its own id, so a second tap changes the note and makes no other."""
    if not (kind := request["note"] or request["new"]):
        raise HubError(phrase("Say what it is that you are noting."))
    said: dict[str, object] = {"note": kind, "id": request["id"], "text": request["text"], "by": request.author}
    lasted = max(0.0, request.number("minutes")) * MINUTE
    try:
        began = datetime.fromisoformat(request["from"]) if request["from"] else None
    except ValueError:
        raise HubError(phrase("Give the time at which it began, and the time at which it ended.")) from None
    start = began.replace(tzinfo=request.zone).timestamp() if began else request.wall - lasted
    said |= {"from": start, "to": start + lasted, "remove": bool(request["remove"])}
    if event := wire.parse("feedback", said, request.wall, lambda _: None):
        request.tell(event)
    await request.backend.settled()
    return request.go("diary", r=request.resident.id, noted=None if request["remove"] else request["id"])


async def show(request: PageRequest) -> web.Response:
    resident, wall, today = request.resident, request.wall, request.local(request.wall).date()
    try:
        last = date.fromisoformat(request["to"]) if request["to"] else today
        first = date.fromisoformat(request["from"]) if request["from"] else last - timedelta(27)
    except (ValueError, OverflowError):
        raise HubError(phrase("The first day must come before the last, by at most 400 days.")) from None
    await request.backend.settled()
    _ = request.spellings, request.language  # They come from the core, which the reading thread must not touch.
    found = await request.read(
        lambda store, _: period.read(store, resident.id, first, last, request.zone, wall, resident.rules.room)
    )
    if request["csv"]:
        text = await request.read(lambda *_: spreadsheet.written(found, request.zone))
        saved_as = f'attachment; filename="{resident.id}-{first}-{last}.csv"'
        return web.Response(
            body=text.encode("utf-8-sig"), content_type="text/csv", headers={"Content-Disposition": saved_as}
        )
    body = await request.read(lambda *_: _body(request, resident.rules.name, found))
    return request.page("report", resident=resident, first=first, last=last, body=body)


async def her_day(request: PageRequest) -> web.Response:
    resident, wall, today = request.resident, request.wall, request.local(request.wall).date()
    day = today - timedelta(min(max(0, int(request.number("ago"))), 399))
    await request.backend.settled()
    found = await request.read(lambda store, _: period.read(store, resident.id, day, day, request.zone, wall))
    return request.page("her_day", resident=resident, period=found, seen=period.seen, ago=(today - day).days)


async def answer_times(request: PageRequest) -> web.Response:
    days, wall, residents = int(min(max(request.number("days", 7), 1), 400)), request.wall, request.residents
    await request.backend.settled()

    def read(store: Store, _: object) -> answering.Ward:
        told = {each.rules.name: happenings.read(store, each.id, wall - days * DAY, wall + 1) for each in residents}
        return answering.across(told, request.zone)

    return request.page("answer_times", days=days, ward=await request.read(read))


def as_one_file(wording: Wording, name: str, found: Period) -> str:
    style = Path(__file__).with_name("static").joinpath("page.css").read_text("utf-8")
    return wording.render("report_file", name=name, style=style, body=_body(wording, name, found))


def _body(wording: Wording, name: str, found: Period) -> str:
    return wording.render("report_body", name=name, period=found, seen=period.seen)
