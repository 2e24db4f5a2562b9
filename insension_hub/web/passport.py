"""Reading and editing a resident's rules."""

import asyncio
import copy
import re
import unicodedata
from hashlib import sha256
from typing import Any

from aiohttp import web

from insension_hub.errors import HubError
from insension_hub.messages import vocabulary
from insension_hub.messages.events import Journalled
from insension_hub.messages.journal import RulesEdited
from insension_hub.messages.phrases import Phrase, joined, phrase, phrase_of
from insension_hub.messages.words import is_spelled, spoken, word
from insension_hub.rules import document, editing, folder
from insension_hub.rules.conditions import BUILT_IN
from insension_hub.rules.responses import ACTIONS as DRIVEN
from insension_hub.web import health, questions
from insension_hub.web.questions import NAME, SECTIONS, Section
from insension_hub.web.refusals import RefusedError
from insension_hub.web.request import PageRequest

_SIGN_FIELDS = ("when", "when_2", "without", "without_2")
"""Signs are picked in the reader's language, and written to the file under the names that sources send."""
_PREVIEWED = ("passport", "responses", "sensors", "reading_signs")
_SENSORS = ("sensor", "binary_sensor", "input_boolean", "input_select", "person", "media_player", "device_tracker")


class _File:
    """A resident's own file, as text and as values."""

    def __init__(self, request: PageRequest) -> None:
        self.path = folder.file_of(request.backend.settings.rules_dir, request.resident.id)
        try:
            self.text = self.path.read_bytes().decode("utf-8-sig")
        except (OSError, UnicodeError):
            raise HubError(
                phrase("{path}: cannot be read as UTF-8. Save it again in that encoding", path=self.path)
            ) from None
        self.values: dict[str, Any] = document.parse(self.path, self.text.encode()).plain()
        self.version = sha256(self.text.encode()).hexdigest()[:16]

    def key(self, section: str) -> str:
        return next((key for key in self.values if word(key) == section), section)

    def item(self, name: str, key: str) -> dict[str, Any]:
        shape = SECTIONS[name].shape
        found: Any = self.values if shape == "top" else self.values.get(self.key(name))
        try:
            if shape in ("list", "named"):
                found = found[int(key) if shape == "list" else key] if key else None
        except (LookupError, TypeError, ValueError):
            raise HubError(phrase("That part is no longer in the rules.")) from None
        return {"source": found} if isinstance(found, str) else dict(found or {})

    def with_item(self, name: str, key: str, item: dict[str, Any] | None, title: str) -> dict[str, Any]:
        """The values with one item put in or, for None, taken out."""
        shape, values = SECTIONS[name].shape, copy.deepcopy(self.values)
        if shape == "top":
            return item or values
        part: Any = values.get(self.key(name)) or ([] if shape == "list" else {})
        if shape == "list":
            place = int(key) if key else len(part)
            part[place : place + 1] = [item] if item else []
        elif shape == "named":
            if item and word(title) != word(key) and word(title) in map(word, part):
                raise HubError(phrase("That name is taken. Choose another."))
            named = key if word(title) == word(key) else title if is_spelled(title) else word(title)
            part = {named if each == key else each: value for each, value in part.items() if item or each != key}
            part |= {named: item} if item else {}
        values[self.key(name)] = item if shape == "single" else part
        return {section: value for section, value in values.items() if value or section != self.key(name)}


async def show(request: PageRequest) -> web.Response:
    own: dict[str, Any] = {}
    if request.user and request.user.manager and request.resident.id not in request.backend.rules_errors():
        own = {word(key): value or () for key, value in (await asyncio.to_thread(_File, request)).values.items()}
    return request.page(
        "passport",
        resident=request.resident,
        own=own,
        mistake=request.backend.rules_errors().get(request.resident.id),
        questions=questions,
    )


async def printable(request: PageRequest) -> web.Response:
    return request.page("print", resident=request.resident, questions=questions)


async def ask_name(request: PageRequest) -> web.Response:
    return request.page("add", questions=questions)


async def add(request: PageRequest) -> web.Response:
    settings, name = request.backend.settings, request["name"]
    if any(word(rules.name) == word(name) for rules in request.backend.rules().values()):
        raise HubError(phrase("That name is taken. Choose another."))
    plain = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    base = "_".join(re.findall("[a-z0-9]+", plain))[:40] or "resident"
    # An id whose data are still held would hand them to someone else.
    held = await request.read(lambda store, _: store.residents())
    taken = {"secrets", *map(word, held), *(word(path.stem) for path in folder.yaml_files(settings.rules_dir))}
    resident = next(each for each in (base, *(f"{base}_{n}" for n in range(2, len(taken) + 3))) if each not in taken)
    path = settings.rules_dir / f"{resident}.yaml"
    text = editing.rewritten(path, "name: ''\n", {"name": name, "autonomy": request["autonomy"] or "suggest"})
    folder.read_one(path, text)
    await asyncio.to_thread(folder.save, path, text)
    await request.backend.reload()
    request.backend.tell(resident, Journalled(RulesEdited("about", by=request.user.name if request.user else "")))
    return request.go("passport", r=resident)


def _section(request: PageRequest) -> Section:
    if request["section"] not in SECTIONS:
        raise HubError(phrase("That part is no longer in the rules."))
    return SECTIONS[request["section"]]


async def edit(request: PageRequest) -> web.Response:
    file = await asyncio.to_thread(_File, request)
    section, item = _section(request), file.item(request["section"], request["key"])
    fields = {name: value for each in section.questions for name, value in (questions.shown(each, item) or {}).items()}
    fields |= {NAME: spoken(request["key"])} if request["key"] else {}
    return await _form(
        request, file, item, fields | {key: request[key] for key in ("means", "user") if request[key]}, None
    )


async def save(request: PageRequest) -> web.Response:
    section, file = _section(request), await asyncio.to_thread(_File, request)
    if request["version"] != file.version:
        raise RefusedError(
            409, phrase("Someone else has just changed these rules. Go back, reload the page and try again.")
        )
    item, form = file.item(request["section"], request["key"]), {key: str(value) for key, value in request.form.items()}
    english = {word(request.name_of(sign)): sign for sign in vocabulary.SIGNS}
    form |= {key: english.get(word(form[key]), form[key]) for key in _SIGN_FIELDS if key in form}
    try:
        answered = None if request["remove"] else questions.answered(section, item, form)
        if answered == {}:
            raise HubError(phrase("Nothing is filled in."))
        values = file.with_item(request["section"], request["key"], answered, request[NAME])
        text = await asyncio.to_thread(editing.rewritten, file.path, file.text, values)
        rules, _ = await asyncio.to_thread(folder.read_one, file.path, text)
    except HubError as error:
        return await _form(request, file, item, form, _in_plain(error))
    old = request.resident.rules
    if new_defects := [defect for defect in rules.defects() if defect not in list(old.defects())]:
        return await _form(request, file, item, form, joined(new_defects))
    known = {*old.signs, *request.resident.known_signs}
    strange = next((sign for sign in rules.signs if sign not in known), None)
    if strange and strange != request["strange"]:
        doubt = joined([health.unreported(request, request.resident, strange), phrase("To keep it, save again.")])
        return await _form(request, file, item, form | {"strange": strange}, doubt)
    matters = any(getattr(rules, part) != getattr(old, part) for part in _PREVIEWED)
    if (
        matters
        and not request["confirmed"]
        and (comparison := await request.backend.what_if(request.resident.id, rules))
    ):
        return request.page("preview", resident=request.resident, comparison=comparison, form=form)
    await asyncio.to_thread(folder.save, file.path, text)
    request.tell(Journalled(RulesEdited(request["section"], by=request.author)))
    await request.backend.reload()
    return request.go("passport", r=request.resident.id, saved=1)


def _in_plain(error: HubError) -> Phrase:
    """The form is about one part of one file, so its name and line say nothing."""
    return (
        joined(each.said for each in error.mistakes) if isinstance(error, document.InvalidError) else phrase_of(error)
    )


async def _form(
    request: PageRequest, file: _File, item: dict[str, Any], fields: dict[str, str], mistake: Phrase | None
) -> web.Response:
    resident, choices = request.resident, await request.backend.choices()

    def entities(*domains: str) -> dict[str, str]:
        return {
            entity: name for entity, name in sorted(choices.entities.items()) if entity.partition(".")[0] in domains
        }

    untested = request.say(phrase("Not tested on real clips"))
    pickers = {
        "signs": {request.name_of(sign): untested * (sign in vocabulary.UNTESTED) for sign in resident.known_signs},
        "responses": {name: spoken(name) for name in resident.rules.responses},
        "devices": entities(*DRIVEN),
        "sensors": entities(*_SENSORS),
        "cameras": entities("camera"),
        "phones": {
            name: name
            for name in sorted(a.removeprefix("notify.") for a in choices.actions if a.startswith("notify.mobile_app_"))
        },
        "users": {user["username"]: user["name"] for user in choices.users if user.get("username")},
    }
    section = _section(request)
    return request.page(
        "edit",
        400 if mistake else 200,
        resident=resident,
        section=section,
        asked=[question for question in section.questions if questions.shown(question, item) is not None],
        exists=bool(item) and section.shape != "top",
        fields=fields | {key: request.name_of(fields[key]) for key in _SIGN_FIELDS if fields.get(key)},
        pickers=pickers,
        actions=[("", ""), *((action, request.say(text)) for action, (text, _) in questions.ACTIONS.items())],
        subjects=[("", ""), *((name, request.name_of(name)) for name in (*resident.rules.sensors, *BUILT_IN))],
        version=file.version,
        mistake=mistake,
    )
