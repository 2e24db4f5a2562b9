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
from insension_hub.rules import advice
from insension_hub.rules.sources import sound_of
from insension_hub.web import protection
from insension_hub.web.backend import Choices, LinkState, Resident
from insension_hub.web.request import PageRequest
from insension_hub.web.wording import link

SILENT_AFTER_S = 10.0
_SHOWN_ELSEWHERE = (TEST, "link:", "disk", dependencies.SOURCE, dependencies.READING, dependencies.SIGNS)
WORKING = phrase("Working")


class Check(NamedTuple):
    name: Phrase | str
    good: bool
    text: Phrase
    carer: str | None = None
    """Set for a phone, which can be sent a test alert."""
    fix: str | None = None


async def show(request: PageRequest) -> web.Response:
    backend, residents, wall = request.backend, request.residents, request.wall
    choices = await backend.choices()
    answers = await request.read(
        lambda store, _: [happenings.last_answers(store, each.id, wall - 14 * DAY) for each in residents]
    )
    hub = list(map(_link, backend.links()))
    if request.user and request.user.manager:
        errors = {str(error): error for error in backend.rules_errors().values()}
        hub += [Check(phrase("Rules"), False, error) for error in errors.values()]
    sections = [
        (
            each,
            [*_faults(each), *_sources(request, each), *_room(request, each), *_people(request, each, choices, last)],
            protection.of(request, each, choices),
        )
        for each, last in zip(residents, answers, strict=True)
    ]
    return request.page("health", hub=hub, sections=sections, tested=await test_pushes(request))


async def test_pushes(request: PageRequest) -> list[Call] | None:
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


def never_runs(response: str, why: Phrase) -> Phrase:
    return phrase("“{response}” will never run: {why}.", response=spoken(response), why=why)


def lacking(name: str) -> Phrase:
    if name.startswith("notify."):
        return phrase("Home Assistant has no {action}. Log in to its app on the phone.", action=name)
    return phrase("Home Assistant has no {name}. Check its name.", name=name)


def fix(resident: str, section: str, key: str | int | None = None) -> str:
    return link("mend", r=resident, section=section, key=key)


def _link(state: LinkState) -> Check:
    if not state.up:
        return Check(state.name, False, state.problem or phrase("connecting"))
    return Check(state.name, True, joined([WORKING, f"({state.where})"]) if state.where else WORKING)


def _faults(resident: Resident) -> Iterator[Check]:
    for cause, message in resident.faults.items():
        if not cause.startswith(_SHOWN_ELSEWHERE):
            yield Check(phrase("Fault"), False, message)
    for defect in resident.rules.defects():
        yield Check(phrase("Passport"), False, defect, fix=link("passport", r=resident.id))
    for each in advice.on(resident.rules):
        yield Check(phrase("Passport"), False, each.text, fix=fix(resident.id, each.section, each.key))
    for name, response in resident.responses.items():
        if why := response.never_runs:
            yield Check(phrase("Passport"), False, never_runs(name, why), fix=fix(resident.id, "responses", name))


def _sources(request: PageRequest, resident: Resident) -> Iterator[Check]:
    if not resident.sources:
        yield Check(
            phrase("Signals"), False, phrase("Nothing has reported yet. Add a camera or a microphone in the passport.")
        )
    for name, source in resident.sources.items():
        said, title = [joined([text, "."], "") for text in source.advice], request.name_of(name)
        section = "microphones" if name in resident.rules.microphones else "cameras"
        own = name if name in resident.rules.sources else name.removesuffix(sound_of(""))
        form = fix(resident.id, section, own) if own in resident.rules.sources else None
        if not source.expected:
            yield Check(title, True, phrase("Not needed at the moment."))
        elif source.silent_for > SILENT_AFTER_S or not source.reporting:
            silent = phrase("Silent for {time}.", time=request.length(source.silent_for))
            yield Check(title, False, joined([silent, *(said or [phrase("Check its power and network.")])]), fix=form)
        else:
            yield Check(title, not said, joined(said) if said else WORKING, fix=form)
    for sign in resident.unreported_signs if resident.sources else ():
        place = next(
            place for place, entry in enumerate(resident.rules.passport) if sign in entry.signs + entry.without
        )
        text = unreported(request, resident, sign)
        yield Check(phrase("Passport"), False, text, fix=fix(resident.id, "passport", place))


def _room(request: PageRequest, resident: Resident) -> Iterator[Check]:
    for name in (name for name in resident.rules.gauges if name not in resident.room.readings):
        form = fix(resident.id, "body" if name in resident.rules.body else "room", name)
        yield Check(
            request.name_of(name), False, phrase("No fresh reading. Check the sensor and its battery."), fix=form
        )
    for entity in resident.room.unavailable_devices:
        using = next(
            name for name, each in resident.rules.responses.items() if each.call and each.call.entity == entity
        )
        text = phrase("Unavailable. Check its power, and its name in Home Assistant.")
        yield Check(entity, False, text, fix=fix(resident.id, "responses", using))


def _people(request: PageRequest, resident: Resident, choices: Choices, answered: dict[str, float]) -> Iterator[Check]:
    rules, today = resident.rules, request.local(request.wall).date()
    for carer in (carer for carer in rules.carers if not carer.has_left(today)):
        if missing := next(filter(choices.lacks, filter(None, (carer.reached_by, carer.rota))), None):
            yield Check(carer.name, False, lacking(missing), carer.name, fix(resident.id, "carers", carer.name))
        elif carer.name in answered:
            text = phrase("Last answered {time} ago.", time=request.length(request.wall - answered[carer.name]))
            yield Check(carer.name, True, text, carer.name)
        else:
            yield Check(carer.name, True, phrase("No answer in two weeks. Send a test."), carer.name)
    if rules.consent and rules.consent.overdue(today):
        text = phrase("Its review was due on {date}.", date=rules.consent.review_by)
        yield Check(phrase("Consent"), False, text, fix=fix(resident.id, "consent"))
