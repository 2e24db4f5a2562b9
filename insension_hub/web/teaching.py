"""Teaching from the page: how she is now, a past span, the moments worth asking about, and undo."""

from datetime import date, datetime, time

from aiohttp import web

from insension_hub.errors import HubError
from insension_hub.messages import wire
from insension_hub.messages.effects import Minute
from insension_hub.messages.phrases import phrase
from insension_hub.messages.teaching import Label, Place, Retract, Teach
from insension_hub.messages.words import COMMUNICATIONS, FEELINGS, HOUR, MINUTE
from insension_hub.recognition.learning import lexicon, unplaced_words
from insension_hub.web.request import PageRequest

ASKED_AT_MOST = 3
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
    checked = resident.learning.checked
    counts = {
        word: sum(each.word == word and each.certain for each in labels)
        for word in (*FEELINGS, *words, *COMMUNICATIONS)
    }
    return request.page(
        "teach",
        resident=resident,
        words=words,
        unplaced={word: sum(each.word == word for each in labels) for word in unplaced_words(labels, resident.rules)},
        latest=[each for each in reversed(labels) if each.origin == "carer"][:5],
        moments=worth_asking(minutes, labels),
        known={word: (count, checked.get(word)) for word, count in counts.items() if count or word in FEELINGS},
    )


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
    # The choice of kind is sent with every button, but belongs to the new name alone.
    kind, named = ("", request["word"]) if request["word"] else (request["kind"], request["new"])
    if not named:
        raise HubError(phrase("Give the new word or sign a name."))
    if not (request["word"] or kind):
        raise HubError(phrase("Say whether it is a kind of discomfort, enjoyment or calm, or a sign."))
    said = {
        "sign" if kind == "sign" else "label": named,
        "means": kind if kind in FEELINGS else None,
        "by": request.author,
    }
    event = wire.parse("feedback", said | _span(request), request.wall, lambda _: None)
    assert isinstance(event, Teach)
    request.tell(event)
    await request.backend.settled()
    kept = await request.read(lambda store, _: store.labels.of(request.resident.id)[-1:])
    if not kept or kept[0].end != event.end:
        raise HubError(phrase("The hub saw nothing at that time, so there is nothing to learn from."))
    return request.go("teach", r=request.resident.id, kept=1)


def _span(request: PageRequest) -> dict[str, float]:
    if request["at"]:
        return {"from": request.number("at") - MOMENT_S / 2, "to": request.number("at") + MOMENT_S / 2}
    if not request["day"]:
        return {"from": -MOMENT_S}
    try:
        day, zone = date.fromisoformat(request["day"]), request.backend.locale.zone
        return {
            key: datetime.combine(day, time.fromisoformat(request[key]), zone).timestamp() for key in ("from", "to")
        }
    except ValueError:
        raise HubError(phrase("Give the time at which it began, and the time at which it ended.")) from None
