"""The coming week's cover, its gaps, and "I am on shift"."""

from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from aiohttp import web

from insension_hub.care.rota import Cover
from insension_hub.errors import HubError
from insension_hub.messages.events import OnShift
from insension_hub.messages.phrases import phrase
from insension_hub.messages.words import DAY
from insension_hub.rules import folder
from insension_hub.rules.parts import Carer
from insension_hub.rules.resident import Rules
from insension_hub.web.backend import Resident
from insension_hub.web.refusals import RefusedError
from insension_hub.web.request import PageRequest
from insension_hub.web.rules_file import RulesFile


class Team(NamedTuple):
    residents: list[Resident]
    week: dict[date, list[Cover]]
    on_shift: list[tuple[Carer, float | None]]
    """Those for whom this user may speak, each with the end of the shift that they have said they are on."""


def week(request: PageRequest, rules: Rules) -> dict[date, list[Cover]]:
    """From now on, with those who would be called for an urgent alert."""
    rota, wall, today = request.backend.rota(), request.wall, request.local(request.wall).date()
    days = {day: rules.takers("urgent", day) for day in (today + timedelta(number) for number in range(7))}
    people = {day: [carer for carer in takers if carer.is_a_person] for day, takers in days.items()}
    return {
        day: [c for c in rota.cover(each, rules.carers, day, request.zone) if c.end > wall]
        for day, each in people.items()
    }


async def show(request: PageRequest) -> web.Response:
    sharing: dict[tuple[Carer, ...], list[Resident]] = {}
    for each in request.residents:
        sharing.setdefault(each.rules.carers, []).append(each)
    rota, wall = request.backend.rota(), request.wall
    teams = [
        Team(
            residents,
            week(request, residents[0].rules),
            [(carer, rota.said_until(carer, wall)) for carer in _speaks_for(request, residents[0].rules)],
        )
        for residents in sharing.values()
    ]
    shared, version = [], ""
    with suppress(HubError):  # A mistake in that file must not hide the week.
        file = RulesFile(request, folder.SHARED)
        shared, version = [(str(item.get("name", "")), item.get("until")) for item in file.part("carers")], file.version
    return request.page("rota", teams=teams, shared=shared, version=version)


async def on_shift(request: PageRequest) -> web.Response:
    if all(carer.name != request["carer"] for carer in _speaks_for(request, request.resident.rules)):
        raise RefusedError(400, phrase("You can say that only of yourself."))
    request.tell(OnShift(request["carer"], min(max(0.0, request.number("seconds")), DAY), request.author))
    return request.go("rota")


def _speaks_for(request: PageRequest, rules: Rules) -> list[Carer]:
    user, today = request.user, request.local(request.wall).date()
    able = (carer for carer in rules.carers if (carer.agency or carer.only_when or carer.rota) and carer.is_a_person)
    return [c for c in able if user and not c.has_left(today) and (user.manager or c == user.carer_in(rules))]
