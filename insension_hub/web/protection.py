"""In plain words: what she is and is not protected against right now."""

from collections.abc import Iterator
from typing import NamedTuple

from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.rules.parts import Entry
from insension_hub.rules.resident import Rules
from insension_hub.web import rota
from insension_hub.web.backend import OFFLINE_WARNING, OFFLINE_WARNING_ID, Choices, Resident, offline_warning_id
from insension_hub.web.request import PageRequest
from insension_hub.web.wording import link

_CALLS = ("cry", "scream")


class Protection(NamedTuple):
    holds: bool
    text: Phrase
    fix: str | None = None


def of(request: PageRequest, resident: Resident, choices: Choices) -> list[Protection]:
    """What is lacking comes first."""
    setup, name = link("setup", r=resident.id), resident.rules.name
    if not resident.watched:
        return [Protection(False, phrase("{name} is not being watched now, so nothing calls anyone.", name=name))]
    found = [*_reach(request, resident, choices), *_signs(request, resident), *_sight(resident)]
    if warns_when_offline(request, resident, choices):
        found.append(Protection(True, phrase("Home Assistant calls if the hub itself stops.")))
    else:
        found.append(Protection(False, phrase("If the hub itself stops, not every carer is told."), f"{setup}#offline"))
    return sorted(found, key=lambda each: each.holds)


def phones_to_warn(request: PageRequest, rules: Rules) -> list[str]:
    takers = rules.takers("fault", request.local(request.wall).date())
    return list(dict.fromkeys(carer.reached_by for carer in takers if carer.is_a_person and not carer.agency))


def warns_when_offline(request: PageRequest, resident: Resident, choices: Choices) -> bool:
    """By an automation that the page has installed for each of her phones, or one made by hand from the blueprint."""
    running = {
        str(choices.entities[entity].attributes.get("id")): name
        for entity, name in choices.named("automation").items()
        if choices.entities[entity].state == "on"
    }
    phones, everyone = phones_to_warn(request, resident.rules), request.backend.rules()
    warned = [any(offline_warning_id(name, phone) in running for name in everyone) for phone in phones]
    by_hand = (name for identity, name in running.items() if not identity.startswith(OFFLINE_WARNING_ID))
    return (bool(warned) and all(warned)) or any(OFFLINE_WARNING in name for name in by_hand)


def _reach(request: PageRequest, resident: Resident, choices: Choices) -> Iterator[Protection]:
    rules, today = resident.rules, request.local(request.wall).date()
    phones = [carer for carer in rules.takers("urgent", today) if carer.is_a_person]
    if not all(state.up for state in request.backend.links()[:2]):
        yield Protection(False, phrase("The hub has lost a link, so calls may reach nobody."), "health")
    if all(choices.lacks(carer.reached_by) for carer in phones):
        yield Protection(False, phrase("No phone can be called."), f"{link('setup', r=resident.id)}#phones")
        return
    covers = [cover for day in rota.week(request, rules).values() for cover in day]
    if covers[0].carers:
        yield Protection(True, phrase("On duty now: {names}.", names=", ".join(covers[0].carers)))
    if gap := next((cover for cover in covers if not cover.carers), None):
        start = max(gap.start, request.wall)
        when = {"day": request.day(start), "time": request.clock(start)}
        yield Protection(
            False, phrase("Nobody is on duty on {day} from {time}. Everyone is called then.", **when), "rota"
        )


def _signs(request: PageRequest, resident: Resident) -> Iterator[Protection]:
    rules, told = resident.rules, dict[tuple[bool, str], list[str]]()
    for entry in rules.distress:
        told.setdefault(_standing(resident, entry), []).append(" + ".join(map(request.name_of, entry.signs)))
    texts = {
        "unobserved": phrase("Cannot be seen or heard just now, so calls nobody: {signs}."),
        "recorded": phrase("Is only recorded, as the hub only observes: {signs}."),
        "resting": phrase("Does not count at this time: {signs}."),
        "urgent": phrase("Calls at once: {signs}."),
        "lasting": phrase("Calls if it goes on: {signs}."),
    }
    for (holds, standing), signs in told.items():
        yield Protection(holds, Phrase(texts[standing].id, {"signs": ", ".join(dict.fromkeys(signs))}))
    if left_out := [sign for sign in _CALLS if not any(sign in entry.signs for entry in rules.distress)]:
        names = ", ".join(map(request.name_of, left_out))
        text = phrase("Is no call for help in the passport, so calls nobody: {signs}.", signs=names)
        yield Protection(False, text, f"{link('setup', r=resident.id)}#signs")


def _standing(resident: Resident, entry: Entry) -> tuple[bool, str]:
    if entry not in resident.armed:
        return False, "resting"
    if any(sign in (*resident.unobserved, *resident.unreported_signs) for sign in entry.signs):
        return False, "unobserved"
    if entry.urgent:
        return True, "urgent"
    return (False, "recorded") if resident.rules.autonomy == "observe" else (True, "lasting")


def _sight(resident: Resident) -> Iterator[Protection]:
    rules, setup = resident.rules, link("setup", r=resident.id)
    zoned = [name for name, camera in rules.cameras.items() if camera.zone]
    if any(name in resident.sources and resident.sources[name].reporting for name in zoned):
        yield Protection(True, phrase("Being seen alone outside the bed or chair calls."))
    else:
        yield Protection(False, phrase("Leaving the bed or chair calls nobody."), None if zoned else f"{setup}#camera")
    if resident.sources:
        yield Protection(True, phrase("A camera, microphone or sensor that falls silent is reported."))
