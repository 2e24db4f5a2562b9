"""Every part of one rules file in a list, the order of its entries, and its earlier versions."""

import asyncio
import difflib
from typing import Any

from aiohttp import web
from yaml import YAMLError

from insension_hub.errors import HubError
from insension_hub.messages.words import spoken, word
from insension_hub.rules import editing, folder, versions
from insension_hub.rules.values import listed
from insension_hub.rules.versions import Change
from insension_hub.storage import redaction
from insension_hub.web.editing import section_of, way_back
from insension_hub.web.forms.sections import SECTIONS
from insension_hub.web.forms.starts import STARTS
from insension_hub.web.request import PageRequest
from insension_hub.web.rules_file import GONE, RulesFile

CHANGES_SHOWN = 20


async def show(request: PageRequest) -> web.Response:
    file = RulesFile.asked_for(request)
    return request.page(
        "settings",
        resident=request.resident if request["r"] else None,
        sections=SECTIONS,
        entries={name: entries(request, file, name) for name in SECTIONS},
        starts=STARTS,
        version=file.version,
    )


def entries(request: PageRequest, file: RulesFile, section: str) -> dict[Any, str]:
    """What each is called, by its key."""
    if SECTIONS[section].shape == "named":
        return {key: spoken(key) for key in file.part(section)}
    if SECTIONS[section].shape != "list":
        return {}
    written = ({word(key): value for key, value in item.items()} for item in file.part(section))
    titles = ("means",) if section == "hints" else ("name", "sign", "when")
    named = (next((item[key] for key in titles if key in item), "") for item in written)
    said = str if section == "carers" else request.name_of
    return {place: " + ".join(map(said, listed(name))) for place, name in enumerate(named)}


async def mend(request: PageRequest) -> web.Response:
    """Go to the form for one part of her rules, in whichever file it is written."""
    section, key, resident = request["section"], request["key"], request.resident.id
    shape, own = section_of(request).shape, RulesFile(request, resident)
    passed_on = {"section": section, "user": request["user"] or None, "back": "health"}
    shared = RulesFile(request, folder.SHARED)
    in_use = [
        *own.part(section),
        *(item for item in shared.part(section) if shape == "list" and item not in own.part(section)),
    ]
    for file, whose in ((own, resident), (shared, None)):
        if shape == "single" and file.part(section):
            return request.go("edit", r=whose, **passed_on)
        for place, title in entries(request, file, section).items():
            if isinstance(place, int) and key.isdigit():
                is_meant = file.part(section)[place] in in_use[int(key) :][:1]
            else:
                is_meant = word(key) == word(title)
            if is_meant:
                return request.go("edit", r=whose, key=place, **passed_on)
    return request.go("edit", r=resident, **passed_on)


async def move_up(request: PageRequest) -> web.Response:
    file, place = RulesFile.asked_for(request), int(request.number("place"))
    if not (section_of(request).is_ordered and 0 < place < len(file.part(request["section"]))):
        raise HubError(GONE)
    await file.save(editing.moved_up(file.path, file.text, file.key(request["section"]), place), request["section"])
    return request.go(way_back(request), r=request["r"] or None)


async def changes(request: PageRequest) -> web.Response:
    file, skipped = RulesFile.asked_for(request), max(0, int(request.number("older")))

    def read() -> tuple[list[tuple[int, Change, list[str]]], bool]:
        found = list(versions.of(file.path).items())
        if found and (last := found[0][1].after.removeprefix("\N{BOM}")) != file.text:
            found.insert(0, (0, Change(0, "", "", last, file.text)))
        found = found[skipped:]
        return [(number, each, _lines(each)) for number, each in found[:CHANGES_SHOWN]], len(found) > CHANGES_SHOWN

    found, has_more = await asyncio.to_thread(read)
    return request.page(
        "changes",
        resident=request.resident if request["r"] else None,
        changes=found,
        older=skipped + CHANGES_SHOWN if has_more else None,
        sections=SECTIONS,
        version=file.version,
    )


async def take_back(request: PageRequest) -> web.Response:
    """That is a change too, so it can be taken back in turn."""
    file = RulesFile.asked_for(request)
    if (change := (await asyncio.to_thread(versions.of, file.path)).get(int(request.number("number")))) is None:
        raise HubError(GONE)
    await file.meaning(change.before)
    await file.save(change.before, "restored")
    return request.go("changes", r=request["r"] or None, saved=1)


def _lines(change: Change) -> list[str]:
    """Those that went and came, with no password in them."""
    try:
        before, after = (redaction.text(text).splitlines() for text in (change.before, change.after))
    except YAMLError:
        return []
    lines = list(difflib.unified_diff(before, after, n=0, lineterm=""))[2:]
    return [line for line in lines if line[0] in "+-" and line[1:].strip()]
