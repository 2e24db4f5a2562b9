"""Everyone at a glance, one resident now, and what a carer can do from there."""

from typing import Any, get_args

from aiohttp import web

from insension_hub.care.alerts import PRIORITY
from insension_hub.care.diary import AWAY
from insension_hub.messages import events
from insension_hub.messages.views import ReadingView
from insension_hub.messages.wire import LONGEST_PAUSE, LONGEST_SITUATION
from insension_hub.messages.words import PRESENT, AlertAnswer, AlertKind, CommandAnswer, word
from insension_hub.rules.values import to_fahrenheit
from insension_hub.web.backend import Resident
from insension_hub.web.refusals import OUT_OF_DATE, RefusedError
from insension_hub.web.request import PageRequest
from insension_hub.web.wording import link

_STATES = ("displeasure", "not_seen", "unsure", "pleasure", "neutral", "paused", AWAY)
_BONES = (
    *(
        (f"{side}_{one}", f"{side}_{other}")
        for side in ("left", "right")
        for one, other in (("shoulder", "elbow"), ("elbow", "wrist"), ("shoulder", "hip"), ("hip", "knee"))
    ),
    ("left_shoulder", "right_shoulder"),
    ("left_hip", "right_hip"),
)
_SIGNS_SHOWN = 10


def state_of(resident: Resident) -> str:
    state = resident.seems.state
    return AWAY if not resident.watched and state != "paused" else state


def need(resident: Resident) -> tuple[object, ...]:
    """Those who need someone sort first."""
    alerts = [(a.kind != "urgent", a.status == "acknowledged", PRIORITY.index(a.kind)) for a in resident.alerts]
    return not alerts, alerts[:1], _STATES.index(state_of(resident)), resident.rules.name


async def everyone(request: PageRequest) -> web.Response:
    backend = request.backend
    troubled = any(not link.up for link in backend.links()) or bool(backend.rules_errors())
    leaving = backend.departures() if request.user and request.user.manager else {}
    residents = sorted((each for each in request.residents if each.id not in leaving), key=need)
    return request.page(
        "everyone",
        residents=residents,
        state_of=state_of,
        troubled=troubled,
        leaving=leaving,
        unlinked=await _unlinked(request),
    )


async def _unlinked(request: PageRequest) -> dict[str, tuple[str, str]]:
    """Carers with no login, and the Home Assistant user of that name, by the form in which a manager confirms it."""
    users = (await request.backend.choices()).users if request.user and request.user.manager else []
    logins = {word(login) for user in users for login in (user["id"], user.get("username") or "")}
    named = {
        word(user.get(key) or ""): user.get("username") or user["id"] for user in users for key in ("name", "username")
    }
    return {
        link("mend", r=each.id, section="carers", key=carer.name, user=login): (carer.name, login)
        for each in request.residents
        for carer in each.rules.carers
        if (login := named.get(word(carer.user or carer.name))) and not (carer.user and word(carer.user) in logins)
    }


def signs_shown(resident: Resident) -> dict[str, float]:
    """Those of her passport, and a few others that show now."""
    strengths = resident.strengths
    others = [name for name, strength in strengths.items() if strength >= PRESENT and name not in resident.rules.signs]
    shown = [*(name for name in resident.rules.signs if name in strengths), *others[:_SIGNS_SHOWN]]
    return {name: round(strengths[name], 1) for name in shown}


async def now(request: PageRequest) -> web.Response:
    resident = request.resident
    return request.page(
        "now",
        resident=resident,
        state=state_of(resident),
        signs=signs_shown(resident),
        figure=stick_figure(resident.inputs),
        readings={name: _shown(request, reading) for name, reading in resident.room.readings.items()},
    )


def _shown(request: PageRequest, reading: ReadingView) -> str:
    if isinstance(reading.value, str):
        return request.name_of(reading.value)
    if not reading.is_temperature:
        return request.decimal(reading.value)
    if request.backend.locale.fahrenheit:
        return f"{to_fahrenheit(reading.value):.0f} °F"
    return f"{request.decimal(reading.value)} °C"


def stick_figure(inputs: dict[str, float]) -> dict[str, Any] | None:
    """Seen from the front, in a box of 100 by 100."""
    names = {name for bone in _BONES for name in bone} | {"head"}
    points = {
        name: (-inputs[f"{name}_x"], -inputs[f"{name}_z"])
        for name in names
        if {f"{name}_x", f"{name}_z"} <= inputs.keys()
    }
    if len(points) < 3:
        return None
    xs, ys = zip(*points.values(), strict=True)
    scale = 72 / max(max(xs) - min(xs), max(ys) - min(ys), 1e-6)
    middle = (max(xs) + min(xs)) / 2, (max(ys) + min(ys)) / 2
    placed = {
        name: (round(50 + (x - middle[0]) * scale), round(53 + (y - middle[1]) * scale))
        for name, (x, y) in points.items()
    }
    return {
        "head": placed.get("head"),
        "bones": [(*placed[a], *placed[b]) for a, b in _BONES if a in placed and b in placed],
    }


async def act(request: PageRequest) -> web.Response:
    answer: Any = request["answer"]
    shown: Any = request["kind"] if request["kind"] in get_args(AlertKind) else None
    by, seconds, asked_at = request.author, max(0.0, request.number("seconds")), request.wall
    if answer in get_args(AlertAnswer):
        request.tell(events.AlertAnswered(request["id"], answer, by, request["was"][:100], shown))
    elif answer in get_args(CommandAnswer):
        request.tell(events.CommandAnswered(request["id"], answer, by))
    elif answer == "pause":
        request.tell(events.Pause(min(seconds, LONGEST_PAUSE), by))
    elif answer == "situation":
        request.tell(events.SetSituation(request["name"], min(seconds, LONGEST_SITUATION), by))
    elif answer == "test":
        request.tell(events.TestAlert(request["id"], by))
    else:
        raise RefusedError(400, OUT_OF_DATE)
    if answer == "test":
        page = "setup" if request["back"] == "setup" else "health"
        response = request.go(page, r=request.resident.id, tested=request["id"], at=round(asked_at - 0.5, 1))
        response.headers["Location"] += "#phones" if page == "setup" else ""
        return response
    if request["back"] in ("timeline", "handover"):
        await request.backend.settled()
    back = request["back"] if request["back"] in ("everyone", "trends", "timeline", "handover") else "now"
    said = {"said": answer, "of": request["response"], "run": request["id"]} if request["response"] else {}
    resident = None if back in ("everyone", "handover") else request.resident.id
    return request.go(back.replace("everyone", ""), r=resident, day=request["day"] or None, **said)


async def urgent(request: PageRequest) -> web.Response:
    """The strip that every view shows while an urgent alert waits for an answer."""
    waiting = [
        each
        for each in request.residents
        if any(alert.kind == "urgent" and alert.status != "acknowledged" for alert in each.alerts)
    ]
    return request.page("urgent", residents=waiting)
