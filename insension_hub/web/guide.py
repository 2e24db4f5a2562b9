"""The first quarter of an hour. Each step shows what the rules hold, so it can be left and taken up again."""

import time
from typing import Any

from aiohttp import web

from insension_hub.errors import HubError
from insension_hub.messages.events import Journalled
from insension_hub.messages.journal import LookedAt
from insension_hub.messages.phrases import phrase
from insension_hub.messages.words import spoken, word
from insension_hub.rules import document
from insension_hub.rules.sources import Camera
from insension_hub.web import health, live, protection
from insension_hub.web.editing import in_plain
from insension_hub.web.forms import answers
from insension_hub.web.forms.questions import Section
from insension_hub.web.forms.sections import SECTIONS, ZONE
from insension_hub.web.forms.starts import STARTS
from insension_hub.web.request import PageRequest
from insension_hub.web.rules_file import GONE, RulesFile

FIRST_SIGNS: dict[str, dict[str, bool]] = {"scream": {"urgent": True}, "cry": {}, "groan": {}, "grimace": {}}
JOURNALLED_EVERY_S = 300.0
_ONLY_THE_ZONE = Section(ZONE.text, "named", (ZONE,))
_LOOKED_AT = web.AppKey("looked_at", dict[tuple[str, str, str], float])


def prepare(app: web.Application) -> None:
    app[_LOOKED_AT] = {}


async def show(request: PageRequest) -> web.Response:
    resident, file = request.resident, RulesFile.asked_for(request)
    choices = await request.backend.choices(fresh=request.http.headers.get("Sec-Fetch-Mode") != "cors")
    camera, taken = next(iter(file.part("cameras")), None), {carer.reached_by for carer in resident.rules.carers}
    return request.page(
        "setup",
        resident=resident,
        version=file.version,
        cameras=choices.named("camera"),
        camera=camera,
        fields=answers.fields_of(_ONLY_THE_ZONE, file.item("cameras", camera or "")),
        zone=ZONE,
        signs=live.signs_shown(resident),
        first_signs=[sign for sign in FIRST_SIGNS if sign not in resident.rules.signs],
        phones={
            phone: spoken(phone.removeprefix("mobile_app_")).capitalize()
            for phone in choices.phones
            if f"notify.{phone}" not in taken
        },
        tested=await health.test_pushes(request),
        warns=protection.warns_when_offline(request, resident, choices),
        protections=protection.of(request, resident, choices),
        starts=STARTS,
    )


async def take_step(request: PageRequest) -> web.Response:
    file, step = RulesFile.asked_for(request), request["step"]
    if step == "offline":
        await _install_warning(request)
    elif step in _STEPS:
        section, values_of = _STEPS[step]
        try:
            await file.change(await values_of(request, file), section)
        except document.InvalidError as error:
            raise HubError(in_plain(error, SECTIONS[section])) from None
    response = request.go("setup", r=request.resident.id)
    response.headers["Location"] += f"#{'camera' if step == 'zone' else word(step) if step in _STEPS else 'offline'}"
    return response


async def picture(request: PageRequest) -> web.Response:
    resident, name = request.resident, word(request["camera"])
    if name not in resident.rules.cameras:
        raise HubError(GONE)
    _refuse_during_a_pause(request, resident.rules.cameras[name])
    glimpse = await request.backend.glimpse(resident.id, resident.rules.cameras[name])
    looked_at, look = request.http.app[_LOOKED_AT], (request.author, resident.id, name)
    if time.monotonic() - looked_at.get(look, -JOURNALLED_EVERY_S) >= JOURNALLED_EVERY_S:
        looked_at[look] = time.monotonic()
        request.tell(Journalled(LookedAt(name, by=request.author)))
    return web.Response(body=glimpse.jpeg, content_type="image/jpeg")


def _refuse_during_a_pause(request: PageRequest, camera: Camera) -> None:
    """A roommate's pause counts too."""
    hers = request.resident
    for each in request.residents:
        same_camera = any(other.source == camera.source for other in each.rules.cameras.values())
        same_room = each.id == hers.id or (hers.rules.lives_in and each.rules.lives_in == hers.rules.lives_in)
        if each.paused_until and (same_camera or same_room):
            raise HubError(phrase("The camera stays off during a pause."))


async def _camera(request: PageRequest, file: RulesFile) -> dict[str, Any]:
    """It is opened first, to learn whether it works and whether it has sound."""
    given = {"source": request["address"] or request["entity"], "username": request["username"]}
    item: dict[str, Any] = {key: value for key, value in (given | {"password": request["password"]}).items() if value}
    if "source" not in item:
        raise HubError(phrase("Choose a camera, or give its address."))
    camera = Camera.model_validate(item)
    _refuse_during_a_pause(request, camera)
    has_sound = (await request.backend.glimpse(request.resident.id, camera)).has_sound
    return file.with_item("cameras", "", item | ({"sound": True} if has_sound else {}), "camera")


async def _zone(request: PageRequest, file: RulesFile) -> dict[str, Any]:
    key, form = request["key"], {name: str(value) for name, value in request.form.items()}
    return file.with_item("cameras", key, answers.answered(_ONLY_THE_ZONE, file.item("cameras", key), form), key)


async def _signs(request: PageRequest, file: RulesFile) -> dict[str, Any]:
    ticked = ({"when": sign, "means": "displeasure", **more} for sign, more in FIRST_SIGNS.items() if request[sign])
    return _with_more(file, "passport", list(ticked))


async def _phones(request: PageRequest, file: RulesFile) -> dict[str, Any]:
    ticked = [phone for phone in (await request.backend.choices()).phones if request[phone]]
    return _with_more(file, "carers", [{"name": request[f"{phone}_name"], "notify": phone} for phone in ticked])


def _with_more(file: RulesFile, section: str, items: list[dict[str, Any]]) -> dict[str, Any]:
    if not items:
        raise HubError(phrase("Tick at least one."))
    return file.values | {file.key(section): [*file.part(section), *items]}


async def _install_warning(request: PageRequest) -> None:
    resident = request.resident
    if not protection.phones_to_warn(request, resident.rules):
        raise HubError(phrase("No phone can be called."))
    everyone = request.backend.rules()
    through = {phone: name for name, rules in everyone.items() for phone in protection.phones_to_warn(request, rules)}
    await request.backend.install_offline_warning(through)
    if not protection.warns_when_offline(request, resident, await request.backend.choices()):
        raise HubError(
            phrase(
                "Home Assistant has saved the warning, and does not run it. "
                "Its configuration.yaml needs the line: automation: !include automations.yaml"
            )
        )


_STEPS = {
    "camera": ("cameras", _camera),
    "zone": ("cameras", _zone),
    "signs": ("passport", _signs),
    "phones": ("carers", _phones),
}
