"""Making and removing logins. Behind ingress they are Home Assistant's users, and elsewhere the hub's own."""

import asyncio

from aiohttp import web

from insension_hub.errors import HubError
from insension_hub.messages.phrases import phrase
from insension_hub.messages.words import word
from insension_hub.rules.values import listed
from insension_hub.web.access import DOOR
from insension_hub.web.passwords import MadeLogin
from insension_hub.web.request import PageRequest
from insension_hub.web.rules_file import TAKEN, RulesFile

SHORTEST_PASSWORD, LONGEST_NAME = 8, 60


async def show(request: PageRequest) -> web.Response:
    assert request.user is not None
    door, everyone = request.http.app[DOOR], list(request.backend.rules().values())
    if request.user.is_local:
        logins = door.in_the_settings | {name: login.manager for name, login in door.made.items()}
    else:
        users = (user for user in (await request.backend.choices(fresh=True)).users if user.get("username"))
        managers = request.backend.settings.web.managers
        logins = {u["username"]: "system-admin" in u["group_ids"] or word(u["username"]) in managers for u in users}
    return request.page(
        "logins",
        logins=logins,
        removable=door.made if request.user.is_local else {},
        cares={
            name: [r.name for r in everyone if word(name) in (word(c.user or "") for c in r.carers)] for name in logins
        },
        reads={name: [rules.name for rules in everyone if word(name) in rules.readers] for name in logins},
    )


async def change(request: PageRequest) -> web.Response:
    door, name, role = request.http.app[DOOR], word(request["name"]), request["role"]
    if request["remove"]:
        door.keep({each: login for each, login in door.made.items() if each != request["remove"]})
        return request.go("logins", saved=1)
    read = [resident for resident in request.resident_ids if role == "reader" and request[f"reads_{resident}"]]
    if role == "reader" and not read:
        raise HubError(phrase("Tick whose pages they may read."))
    if role == "reader" and any(word(c.user or "") == name for each in request.residents for c in each.rules.carers):
        raise HubError(TAKEN)
    await _make(request, name, str(request.form.get("password", "")))
    for resident in read:
        file = RulesFile(request, resident)
        readers = [*listed(file.values.get(file.key("readers")) or []), name]
        await file.change(file.values | {file.key("readers"): readers}, "about")
    if role == "carer":
        return request.go("edit", section="carers", name=request["name"], user=name, back="rota", saved=1)
    return request.go("logins", saved=1)


async def _make(request: PageRequest, name: str, password: str) -> None:
    assert request.user is not None
    door = request.http.app[DOOR]
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable() and len(password) >= SHORTEST_PASSWORD):
        raise HubError(phrase("Give a name, and a password of at least {n} characters.", n=SHORTEST_PASSWORD))
    users = (await request.backend.choices(fresh=True)).users
    if name in (*door.in_the_settings, *door.made, *(word(user.get("username") or "") for user in users)):
        raise HubError(TAKEN)
    if request.user.is_local:
        made = await asyncio.to_thread(MadeLogin.of, password, manager=request["role"] == "manager")
        door.keep(door.made | {name: made})
    elif request.user.is_administrator:
        await request.backend.add_user(request["name"], password)
    else:
        raise HubError(phrase("Only an administrator of Home Assistant can add its users."))
