"""One request: who asks, about whom, in which language, and how to answer."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import urlencode

import jinja2
from aiohttp import web
from babel.dates import format_skeleton

from insension_hub.messages import phrases, vocabulary
from insension_hub.messages.events import Event
from insension_hub.messages.phrases import Phrase, phrase, plural
from insension_hub.messages.words import DAY, HOUR, MINUTE, is_spelled, number, spoken, word
from insension_hub.storage.history import History
from insension_hub.storage.store import Store
from insension_hub.web.access import User
from insension_hub.web.backend import Backend, Resident
from insension_hub.web.refusals import RefusedError

T = TypeVar("T")
_templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_templates.filters["sentence"] = lambda text: text[:1].upper() + text[1:]
_templates.tests["same_word"] = lambda one, other: word(one) == word(other)
_LOCALES = {"en": "en_GB", "de": "de"}
_readers = ThreadPoolExecutor(2, "page")


def link(page: str, **query: object) -> str:
    """Every page is at the top level, so a relative link works under any ingress prefix."""
    given = {key: value for key, value in query.items() if value is not None}
    return (page or "./") + (f"?{urlencode(given)}" if given else "")


@dataclass
class PageRequest:
    http: web.Request
    backend: Backend
    user: User | None
    form: Mapping[str, Any]

    def __getitem__(self, key: str) -> str:
        return str(self.form.get(key, self.http.query.get(key, ""))).strip()

    def number(self, key: str, default: float = 0.0) -> float:
        found = number(self[key])
        return default if found is None else found

    @cached_property
    def language(self) -> str:
        asked = (part.strip()[:2].lower() for part in self.http.headers.get("Accept-Language", "").split(","))
        return next((code for code in asked if code in phrases.LANGUAGES), self.backend.locale.language)

    def say(self, said: Phrase | str, /, **values: object) -> str:
        """Templates give the id and its arguments."""
        return phrases.say(said if isinstance(said, Phrase) else phrase(said, **values), self.language).replace("`", "")

    def say_many(self, one: str, many: str, n: int, /, **values: object) -> str:
        return self.say(plural(one, many, n, **values))

    def decimal(self, value: float, places: int = 1) -> str:
        return phrases.decimal(round(value, places), self.language)

    def name_of(self, sign: object) -> str:
        if isinstance(sign, float):
            return self.decimal(sign, 3)
        return self.spellings.get(word(str(sign))) or self.say(Phrase(spoken(str(sign))))

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Carers' own words as they wrote them, where comparing them has lost a capital or a letter."""
        found = [
            (
                *(sign for entry in each.rules.passport for sign in entry.when),
                *each.rules.responses,
                *each.learning.spellings,
            )
            for each in self.residents
        ]
        return {
            word(text): text
            for each in found
            for text in each
            if is_spelled(text) and word(text) not in vocabulary.SIGNS
        }

    @cached_property
    def resident_ids(self) -> list[str]:
        return [name for name, rules in self.backend.rules().items() if self.user and self.user.cares_for(rules)]

    @cached_property
    def residents(self) -> list[Resident]:
        return list(map(self.backend.view, self.resident_ids))

    @cached_property
    def resident(self) -> Resident:
        if self["r"] in self.resident_ids:
            return self.backend.view(self["r"])
        raise RefusedError(404, phrase("There is no such resident, or you are not one of their carers."))

    @property
    def author(self) -> str:
        return self.user.author(self.resident.rules) if self.user else ""

    @property
    def wall(self) -> float:
        return self.backend.wall()

    def local(self, wall: float) -> datetime:
        return datetime.fromtimestamp(wall, self.backend.locale.zone)

    @property
    def utc_offset(self) -> float:
        return self.local(self.wall).replace(tzinfo=UTC).timestamp() - self.wall

    def clock(self, wall: float) -> str:
        return f"{self.local(wall):%H:%M}"

    def day(self, wall: float) -> str:
        return format_skeleton("MMMEd", self.local(wall).replace(tzinfo=None), locale=_LOCALES[self.language])

    def length(self, seconds: float) -> str:
        if seconds >= 2 * DAY:
            return self.say(plural("{n} day", "{n} days", round(seconds / DAY)))
        hours, minutes = divmod(round(seconds / MINUTE), 60)
        if hours and minutes and hours < 10:
            return self.say(phrase("{hours} h {minutes} min", hours=hours, minutes=minutes))
        if hours:
            return self.say(phrase("{n} h", n=round(seconds / HOUR)))
        if seconds >= 2 * MINUTE or seconds == MINUTE:
            return self.say(phrase("{n} min", n=minutes))
        return self.say(phrase("{n} s", n=max(0, round(seconds))))

    def tell(self, event: Event) -> None:
        self.backend.tell(self.resident.id, event)

    async def read(self, query: Callable[[Store, History], T]) -> T:
        """On connections of its own, off the event loop, so that no view delays an alert."""

        def run() -> T:
            folder = self.backend.settings.data_dir
            with closing(Store(folder)) as store, closing(History(folder)) as history:
                return query(store, history)

        return await asyncio.get_running_loop().run_in_executor(_readers, run)

    def page(self, template: str, /, status: int = 200, **values: Any) -> web.Response:
        values.setdefault("resident", None)
        html = _templates.get_template(f"{template}.html").render(
            request=self, _=self.say, ngettext=self.say_many, link=link, page=template, **values
        )
        return web.Response(text=html, status=status, content_type="text/html")

    def go(self, page: str, **query: object) -> web.Response:
        return web.Response(status=303, headers={"Location": link(page, **query)})


View = Callable[[PageRequest], Awaitable[web.StreamResponse]]
