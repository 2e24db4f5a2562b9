"""A resident's own file or the shared one, as the page reads and changes it."""

import asyncio
import copy
import re
from hashlib import sha256
from typing import Any, TypeVar

from insension_hub.errors import HubError
from insension_hub.messages.events import Journalled
from insension_hub.messages.journal import RulesEdited
from insension_hub.messages.phrases import phrase
from insension_hub.messages.words import is_spelled, spoken, word
from insension_hub.rules import document, editing, folder, versions
from insension_hub.rules.resident import Rules
from insension_hub.web.forms.questions import ITSELF
from insension_hub.web.forms.renaming import renamed
from insension_hub.web.forms.sections import SECTIONS
from insension_hub.web.refusals import RefusedError
from insension_hub.web.request import PageRequest

T = TypeVar("T")
GONE = phrase("That part is no longer in the rules.")
TAKEN = phrase("That name is taken. Choose another.")
_WHOLE_ANSWERS = ("signs", "words")


class RulesFile:
    def __init__(self, request: PageRequest, stem: str) -> None:
        self._request, self.stem, self.is_shared = request, stem, stem == folder.SHARED
        self.path = folder.file_of(request.backend.settings.rules_dir, stem)
        self.residents = {
            name: rules for name, rules in request.backend.rules().items() if stem in (name, folder.SHARED)
        }
        """Those whom it concerns, with their rules as they are."""
        try:
            self._as_saved = self.path.read_bytes().decode() if self.path.exists() or self.residents.get(stem) else ""
        except (OSError, UnicodeError):
            raise HubError(
                phrase("{path}: cannot be read as UTF-8. Save it again in that encoding", path=self.path)
            ) from None
        self.text = self._as_saved.removeprefix("\N{BOM}")
        self.version = sha256(self.text.encode()).hexdigest()[:16]
        self._values: dict[str, Any] | None = None

    @classmethod
    def asked_for(cls, request: PageRequest) -> "RulesFile":
        """With no resident named, it is the shared one."""
        file = cls(request, request.resident.id if request["r"] else folder.SHARED)
        if request["version"] not in ("", file.version):
            raise RefusedError(
                409, phrase("Someone else has just changed these rules. Go back, reload the page and try again.")
            )
        return file

    @property
    def values(self) -> dict[str, Any]:
        if self._values is None:
            self._values = self._shaped(document.parse(self.path, self.text.encode()).plain(), dict)
        return self._values

    def key(self, section: str) -> str:
        return next((key for key in self.values if word(key) == section), section)

    def part(self, section: str) -> Any:
        if SECTIONS[section].shape != "list":
            return self._shaped(self.values.get(self.key(section)) or {}, dict)
        return [self._shaped(item, dict) for item in self._shaped(self.values.get(self.key(section)) or [], list)]

    def _shaped(self, value: object, shape: type[T]) -> T:
        if not isinstance(value, shape):
            raise HubError(phrase("{file} has a mistake. Health says where.", file=self.path.name))
        return value

    def item(self, section: str, key: str) -> dict[str, Any]:
        shape = SECTIONS[section].shape
        found: Any = self.values if shape == "top" else self.part(section)
        try:
            if shape in ("list", "named"):
                found = found[int(key) if shape == "list" else key] if key else None
        except (LookupError, TypeError, ValueError):
            raise HubError(GONE) from None
        if section in _WHOLE_ANSWERS:
            return {ITSELF: found} if found else {}
        return {"source": found} if isinstance(found, str) else dict(found or {})

    def with_item(self, section: str, key: str, item: dict[str, Any] | None, title: str = "") -> dict[str, Any]:
        """The values with one item put in or, for None, taken out."""
        shape, values, part = SECTIONS[section].shape, copy.deepcopy(self.values), copy.deepcopy(self.part(section))
        if shape == "top":
            return values if item is None else item
        if shape == "list":
            place = int(key) if key else len(part)
            part[place : place + 1] = [] if item is None else [item]
        elif shape == "single":
            part = item
        elif item is None:
            part.pop(key, None)
        else:
            name = self.name_for(section, key, title)
            part = {name if each == key else each: value for each, value in part.items()}
            part[name] = item.get(ITSELF) if section in _WHOLE_ANSWERS else item
            values[self.key(section)] = part
            return renamed(values, section, key, name) if key and key != name else values
        values[self.key(section)] = part
        return {name: value for name, value in values.items() if value or name != self.key(section)}

    def name_for(self, section: str, key: str, title: str) -> str:
        if section in ("cameras", "microphones"):
            title = "_".join(re.findall(r"\w+", word(re.sub("['\u2019]", "", title))))
        if not title:
            raise HubError(phrase("Give it a name."))
        if word(title) == word(key):
            return key
        if word(title) in map(word, self.part(section)):
            raise HubError(TAKEN)
        return title if is_spelled(title) else word(title)

    async def rewritten(self, values: dict[str, Any]) -> str:
        return await asyncio.to_thread(editing.rewritten, self.path, self.text, values)

    async def meaning(self, text: str) -> dict[str, Rules]:
        """The rules that this text would give. It raises if it would leave anyone without."""
        backend = self._request.backend
        broken = {name for name, why in backend.rules_errors().items() if folder.SHARED not in str(why)}
        if self.is_shared:
            meant = await asyncio.to_thread(folder.read_with, self.path, text, self.residents.keys() - broken)
        else:
            meant = {self.stem: (await asyncio.to_thread(folder.read_one, self.path, text))[0]}
            rooms = {rules.lives_in for rules in (*meant.values(), *self.residents.values())} - {None}
            roommates = {name for name, rules in backend.rules().items() if rules.lives_in in rooms} - broken
            await asyncio.to_thread(folder.read_with, self.path, text, {self.stem, *roommates})
        for resident, old in self.residents.items():
            new = meant.get(resident, old)
            if lost := [sign for sign in new.signs if sign in old.reading_signs and sign not in new.reading_signs]:
                why = phrase("The passport of {name} still relies on “{sign}”.", name=new.name, sign=spoken(lost[0]))
                raise HubError(why)
        return meant

    def inherited(self, section: str) -> dict[str, Any]:
        """What the shared file answers in this form, for as long as her own does not."""
        if self.is_shared or SECTIONS[section].shape not in ("top", "single"):
            return {}
        shared = RulesFile(self._request, folder.SHARED).item(section, "")
        own, is_top = set(map(word, self.item(section, ""))), SECTIONS[section].shape == "top"
        plain = {word(key): value for key, value in shared.items() if not (is_top and isinstance(value, dict | list))}
        return {key: value for key, value in plain.items() if key not in own}

    async def save(self, text: str, section: str) -> None:
        request = self._request
        if text != self._as_saved:
            by = request.author if request["r"] else request.user.name if request.user else ""
            change = versions.Change(request.wall, by, section, self._as_saved, text)
            await asyncio.to_thread(versions.save, self.path, change)
            await request.backend.reload()
            for resident in self.residents or [self.stem]:
                request.backend.tell(resident, Journalled(RulesEdited(section, by=by)))

    async def change(self, values: dict[str, Any], section: str) -> None:
        await self.meaning(text := await self.rewritten(values))
        await self.save(text, section)
