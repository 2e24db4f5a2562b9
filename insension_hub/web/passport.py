"""Her passport on the page and on paper, and adding a resident."""

import re
import unicodedata

from aiohttp import web

from insension_hub.errors import HubError
from insension_hub.messages.words import word
from insension_hub.rules import folder
from insension_hub.web.editing import in_plain
from insension_hub.web.forms import starts
from insension_hub.web.forms.sections import AUTONOMY, SECTIONS
from insension_hub.web.request import PageRequest
from insension_hub.web.rules_file import TAKEN, RulesFile


async def show(request: PageRequest) -> web.Response:
    mistake = request.backend.rules_errors().get(request.resident.id)
    file = RulesFile.asked_for(request) if request.user and request.user.manager and not mistake else None
    return request.page(
        "passport",
        resident=request.resident,
        own={word(key): value or () for key, value in file.values.items()} if file else {},
        version=file and file.version,
        mistake=mistake,
        autonomy=dict(AUTONOMY),
        starts=starts.STARTS,
    )


async def printable(request: PageRequest) -> web.Response:
    return request.page("print", resident=request.resident)


async def ask_name(request: PageRequest) -> web.Response:
    return request.page("add", autonomy=AUTONOMY)


async def add(request: PageRequest) -> web.Response:
    settings, name = request.backend.settings, request["name"]
    if any(word(rules.name) == word(name) for rules in request.backend.rules().values()):
        raise HubError(TAKEN)
    plain = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    base = "_".join(re.findall("[a-z0-9]+", plain))[:40] or "resident"
    # An id whose data are still held would hand them to someone else.
    held = await request.read(lambda store, _: store.residents())
    taken = {"secrets", *map(word, held), *(word(path.stem) for path in folder.yaml_files(settings.rules_dir))}
    resident = next(each for each in (base, *(f"{base}_{n}" for n in range(2, len(taken) + 3))) if each not in taken)
    values = {"name": name, "autonomy": request["autonomy"] or "suggest"}
    try:
        await RulesFile(request, resident).change(
            values | ({"lives_in": request["room"]} if request["room"] else {}), "about"
        )
    except HubError as error:
        raise HubError(in_plain(error, SECTIONS["about"])) from None
    return request.go("setup", r=resident)
