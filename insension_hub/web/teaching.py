"""Teaching from the page: how she is now, a past span, the moments worth asking about, and undo."""

import secrets
from datetime import date, datetime, time, timedelta

from aiohttp import web

from insension_hub.errors import HubError
from insension_hub.messages import wire
from insension_hub.messages.effects import Minute
from insension_hub.messages.phrases import phrase
from insension_hub.messages.teaching import Label, Place, Retract, Teach
from insension_hub.messages.vocabulary import NOT_HERS
from insension_hub.messages.words import COMMUNICATIONS, FEELINGS, HOUR, MINUTE
from insension_hub.recognition.learning import lexicon, looks_ordinary, unplaced_words
from insension_hub.storage.history import History
from insension_hub.web.request import PageRequest

ASKED_AT_MOST, LISTED = 3, 8
REMEMBERED_S = 8 * HOUR
APART_S = 20 * MINUTE
MOMENT_S = 5.0
"""A tap comes a moment after what it describes."""


async def teach(request: PageRequest) -> web.Response:
    resident, wall = request.resident, request.wall
    labels, minutes = await request.read(
        lambda store, history: (store.labels.of(resident.id), history.minutes(resident.id, wall - REMEMBERED_S, wall))
    )
    words = list(lexicon(labels, resident.rules))
    checked, skipped = resident.learning.checked, max(0, int(request.number("older")))
    by_carers = [each for each in reversed(labels) if each.origin in ("carer", "false_alarm")]
    kept = next((each for each in by_carers if each.id == request["kept"]), None)
    request.spellings.update((each.word, each.written) for each in labels if each.written)
    counts = {
        word: sum(each.word == word and each.certain for each in labels)
        for word in (*FEELINGS, *words, *COMMUNICATIONS)
    }
    return request.page(
        "teach",
        resident=resident,
        words=words,
        unplaced={word: sum(each.word == word for each in labels) for word in unplaced_words(labels, resident.rules)},
        signs=sorted({each.word for each in labels if each.sign} - {NOT_HERS}),
        kept=kept,
        looks_ordinary=kept and await request.read(lambda _, history: _looks_ordinary(history, resident.id, kept)),
        latest=by_carers[skipped : skipped + LISTED],
        older=skipped + LISTED if len(by_carers) > skipped + LISTED else None,
        moments=worth_asking(minutes, labels),
        known={word: (count, checked.get(word)) for word, count in counts.items() if count or word in FEELINGS},
    )


def _looks_ordinary(history: History, resident: str, label: Label) -> bool:
    ordinary = [clip for clip in history.sample(resident, 100)[0] if clip.end < label.start or clip.start > label.end]
    return label.word != "neutral" and looks_ordinary(history.clip(resident, label.start, label.end), ordinary)


def worth_asking(minutes: list[Minute], labels: list[Label]) -> list[Minute]:
    chosen: list[Minute] = []
    for minute in sorted(minutes, key=lambda minute: (-minute.doubt, -minute.start)):
        told = any(abs(each.end - minute.doubt_at) < 5 * MINUTE for each in labels[-200:])
        if minute.doubt >= 0.2 and not told and all(abs(minute.start - other.start) >= APART_S for other in chosen):
            chosen.append(minute)
            if len(chosen) == ASKED_AT_MOST:
                break
    return chosen


async def label(request: PageRequest) -> web.Response:
    if request["retract"]:
        request.tell(Retract(request["retract"], request.author))
        await request.backend.settled()
        return request.go("teach", r=request.resident.id)
    if request["place"] and (means := next((feeling for feeling in FEELINGS if feeling == request["means"]), None)):
        request.tell(Place(request["place"], means))
        await request.backend.settled()
        return request.go("teach", r=request.resident.id)
    said = what_is_said(request) | _span(request) | {"id": f"page-{secrets.token_hex(6)}"}
    event = wire.parse("feedback", said, request.wall, lambda _: None)
    assert isinstance(event, Teach)
    request.tell(event)
    await request.backend.settled()
    labels = await request.read(lambda store, _: store.labels.of(request.resident.id))
    if not (kept := next((each for each in labels if each.id == event.id), None)):
        raise HubError(phrase("The hub saw nothing at that time, so there is nothing to learn from."))
    for old in labels:
        if _is_replaced(old, kept):
            request.tell(Retract(old.id, request.author))
    await request.backend.settled()
    if request["day"]:
        began = request.local(kept.start)
        return request.go("timeline", r=request.resident.id, day=began.date(), hour=began.hour)
    return request.go("teach", r=request.resident.id, kept=kept.id)


def _is_replaced(old: Label, new: Label) -> bool:
    """She has one feeling at a time, and may show several signs and say something as well."""
    kinds = [each.word if each.sign else each.word in COMMUNICATIONS for each in (old, new)]
    shared = min(old.end, new.end) - max(old.start, new.start)
    return (
        old.word != new.word and old.origin == "carer" and kinds[0] == kinds[1] and shared > 0.7 * (old.end - old.start)
    )


def what_is_said(request: PageRequest) -> dict[str, object]:
    """As in a `feedback` message. The choice of kind is sent with every button, but belongs to the new name alone."""
    if request["sign"] or request["word"]:
        return {"by": request.author} | ({"sign": request["sign"]} if request["sign"] else {"label": request["word"]})
    if not request["new"]:
        raise HubError(phrase("Give the new word or sign a name."))
    if not (kind := request["kind"]):
        raise HubError(phrase("Say whether it is a kind of discomfort, enjoyment or calm, or a sign."))
    return {
        "sign" if kind == "sign" else "label": request["new"],
        "means": kind if kind in FEELINGS else None,
        "by": request.author,
    }


def _span(request: PageRequest) -> dict[str, float]:
    if request["at"]:
        return {"from": request.number("at") - MOMENT_S / 2, "to": request.number("at") + MOMENT_S / 2}
    if not request["day"]:
        until = request.number("until", request.wall) if request["new"] else request.wall
        return {"from": until - MOMENT_S, "to": until}
    try:
        day, zone = date.fromisoformat(request["day"]), request.backend.locale.zone
        start, end = (datetime.combine(day, time.fromisoformat(request[key]), zone) for key in ("from", "to"))
        return {"from": start.timestamp(), "to": (end + timedelta(days=end < start)).timestamp()}
    except ValueError:
        raise HubError(phrase("Give the time at which it began, and the time at which it ended.")) from None
