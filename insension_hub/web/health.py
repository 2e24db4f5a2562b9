"""What works and what does not, each fault with its fix."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from aiohttp import web

from insension_hub.care import dependencies
from insension_hub.care.faults import TEST
from insension_hub.messages.phrases import Phrase, joined, phrase
from insension_hub.messages.words import DAY, MINUTE, spoken
from insension_hub.reports import happenings
from insension_hub.reports.happenings import Call
from insension_hub.web.backend import Choices, LinkState, Resident
from insension_hub.web.request import PageRequest

SILENT_AFTER_S = 10.0
_SHOWN_ELSEWHERE = (TEST, "link:", "disk", dependencies.SOURCE, dependencies.READING, dependencies.SIGNS)
WORKING = phrase("Working")


class Check(NamedTuple):
    name: Phrase | str
    good: bool
    text: Phrase
    carer: str | None = None
    """Set for a phone, which can be sent a test alert."""


async def show(request: PageRequest) -> web.Response:
    backend, residents, wall = request.backend, request.residents, request.wall
    choices = await backend.choices()
    answers = await request.read(
        lambda store, _: [happenings.last_answers(store, each.id, wall - 14 * DAY, wall + 1) for each in residents]
    )
    hub = list(map(_link, backend.links()))
    if request.user and request.user.manager:
        errors = {str(error): error for error in backend.rules_errors().values()}
        hub += [Check(phrase("Rules"), False, error) for error in errors.values()]
    sections = [
        (
            each,
            [*_faults(each), *_sources(request, each), *_room(request, each), *_people(request, each, choices, last)],
        )
        for each, last in zip(residents, answers, strict=True)
    ]
    return request.page("health", hub=hub, sections=sections, tested=await _test_pushes(request))


async def _test_pushes(request: PageRequest) -> list[Call] | None:
    """What became of the pushes of a test that was just asked for."""
    if not request["tested"]:
        return None
    resident, since = request.resident.id, request.number("at")
    found = await request.read(lambda store, _: happenings.read(store, resident, since, since + MINUTE))
    calls = (call for each in found if each.alert_kind == "fault" for call in each.calls)
    return [call for call in calls if call.carer == request["tested"] and call.at >= since]


def unreported(request: PageRequest, resident: Resident, sign: str) -> Phrase:
    close = get_close_matches(sign, [known for known in resident.known_signs if known != sign], 1, 0.65)
    hints = (phrase("Did you mean {sign}?", sign=request.name_of(each)) for each in close)
    return joined([phrase("No source reports this sign: {sign}.", sign=request.name_of(spoken(sign))), *hints])


def _link(link: LinkState) -> Check:
    if not link.up:
        return Check(link.name, False, link.problem or phrase("connecting"))
    return Check(link.name, True, joined([WORKING, f"({link.where})"]) if link.where else WORKING)


def _faults(resident: Resident) -> Iterator[Check]:
    for cause, message in resident.faults.items():
        if not cause.startswith(_SHOWN_ELSEWHERE):
            yield Check(phrase("Fault"), False, message)
    for problem in (*resident.rules.defects(), *resident.rules.advice()):
        yield Check(phrase("Passport"), False, problem)
    for name, response in resident.responses.items():
        if response.never_runs:
            text = phrase("“{response}” will never run: {why}.", response=spoken(name), why=response.never_runs)
            yield Check(phrase("Passport"), False, text)


def _sources(request: PageRequest, resident: Resident) -> Iterator[Check]:
    if not resident.sources:
        yield Check(
            phrase("Signals"), False, phrase("Nothing has reported yet. Add a camera or a microphone in the passport.")
        )
    for name, source in resident.sources.items():
        advice = [joined([text, "."], "") for text in source.advice]
        if not source.expected:
            yield Check(request.name_of(name), True, phrase("Not needed at the moment."))
        elif source.silent_for > SILENT_AFTER_S or not source.reporting:
            silent = phrase("Silent for {time}.", time=request.length(source.silent_for))
            yield Check(
                request.name_of(name), False, joined([silent, *(advice or [phrase("Check its power and network.")])])
            )
        else:
            yield Check(request.name_of(name), not advice, joined(advice) if advice else WORKING)
    for sign in resident.unreported_signs if resident.sources else ():
        yield Check(phrase("Passport"), False, unreported(request, resident, sign))


def _room(request: PageRequest, resident: Resident) -> Iterator[Check]:
    for name in (name for name in resident.rules.gauges if name not in resident.room.readings):
        yield Check(request.name_of(name), False, phrase("No fresh reading. Check the sensor and its battery."))
    for entity in resident.room.unavailable_devices:
        yield Check(entity, False, phrase("Unavailable. Check its power, and its name in Home Assistant."))


def _people(request: PageRequest, resident: Resident, choices: Choices, answered: dict[str, float]) -> Iterator[Check]:
    rules = resident.rules
    for carer in rules.carers:
        if choices.known and carer.reached_by not in choices.actions and carer.reached_by not in choices.entities:
            text = phrase("Home Assistant has no {action}. Log in to its app on the phone.", action=carer.reached_by)
            yield Check(carer.name, False, text, carer.name)
        elif carer.name in answered:
            text = phrase("Last answered {time} ago.", time=request.length(request.wall - answered[carer.name]))
            yield Check(carer.name, True, text, carer.name)
        else:
            yield Check(carer.name, True, phrase("No answer in two weeks. Send a test."), carer.name)
    if rules.consent and rules.consent.overdue(request.local(request.wall).date()):
        yield Check(phrase("Consent"), False, phrase("Its review was due on {date}.", date=rules.consent.review_by))
