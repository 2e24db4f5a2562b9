"""One request: who asks, about whom, in which language, and how to answer."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, tzinfo
from functools import cached_property
from typing import Any, TypeVar

from aiohttp import web

from insension_hub.errors import HubError
from insension_hub.messages import phrases, vocabulary
from insension_hub.messages.events import Event
from insension_hub.messages.phrases import phrase
from insension_hub.messages.words import is_spelled, number, word
from insension_hub.storage.history import History
from insension_hub.storage.store import Store
from insension_hub.web.access import User
from insension_hub.web.backend import Backend, Resident
from insension_hub.web.refusals import RefusedError
from insension_hub.web.wording import Wording, link

T = TypeVar("T")
LARGEST_UPLOAD = 15 * 2**20
"""Home Assistant's ingress passes on little more."""
_readers = ThreadPoolExecutor(2, "page")


@dataclass
class PageRequest(Wording):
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
        return [name for name, rules in self.backend.rules().items() if self.user and self.user.may_read(rules)]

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

    @cached_property
    def zone(self) -> tzinfo | None:
        return self.backend.locale.zone

    @property
    def utc_offset(self) -> float:
        return self.local(self.wall).replace(tzinfo=UTC).timestamp() - self.wall

    def tell(self, event: Event) -> None:
        self.backend.tell(self.resident.id, event)

    async def read(self, query: Callable[[Store, History], T]) -> T:
        """On connections of its own, off the event loop, so that no view delays an alert."""

        def run() -> T:
            folder = self.backend.settings.data_dir
            with closing(Store(folder)) as store, closing(History(folder)) as history:
                return query(store, history)

        return await asyncio.get_running_loop().run_in_executor(_readers, run)

    async def uploaded(self) -> bytes:
        """A file that the page's script has sent as the whole body."""
        content = bytearray()
        async for part in self.http.content.iter_any():
            content += part
            if len(content) > LARGEST_UPLOAD:
                raise HubError(phrase("The file is over {size} MB. Cut it shorter.", size=LARGEST_UPLOAD >> 20))
        return bytes(content)

    def page(self, template: str, /, status: int = 200, **values: Any) -> web.Response:
        values.setdefault("resident", None)
        html = self.render(template, **values)
        return web.Response(text=html, status=status, content_type="text/html")

    def go(self, page: str, **query: object) -> web.Response:
        return web.Response(status=303, headers={"Location": link(page, **query)})


View = Callable[[PageRequest], Awaitable[web.StreamResponse]]
