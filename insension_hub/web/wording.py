"""Texts, numbers and times in one reader's language and zone, and the templates that use them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from datetime import date, datetime, tzinfo
from itertools import groupby
from typing import Any
from urllib.parse import urlencode

import jinja2
from babel.dates import format_skeleton

from insension_hub.messages import phrases
from insension_hub.messages.phrases import Phrase, phrase, plural
from insension_hub.messages.words import DAY, HOUR, MINUTE, spoken, word
from insension_hub.reports.happenings import Happening

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_templates.filters["sentence"] = lambda text: text[:1].upper() + text[1:]
_templates.filters["prefixed"] = lambda text, prefix: prefix + text
_templates.tests["same_word"] = lambda one, other: word(one) == word(other)
_LOCALES = {"en": "en_GB", "de": "de"}


def link(page: str, **query: object) -> str:
    """Every page is at the top level, so a relative link works under any ingress prefix."""
    given = {key: value for key, value in query.items() if value is not None}
    return (page or "./") + (f"?{urlencode(given)}" if given else "")


class Wording(ABC):
    @property
    @abstractmethod
    def language(self) -> str: ...

    @property
    @abstractmethod
    def zone(self) -> tzinfo | None: ...

    @property
    def spellings(self) -> dict[str, str]:
        return {}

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

    def local(self, wall: float) -> datetime:
        return datetime.fromtimestamp(wall, self.zone)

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

    def by_day(self, happened: Iterable[Happening]) -> Iterator[tuple[date, list[Happening]]]:
        return ((day, list(each)) for day, each in groupby(happened, lambda each: self.local(each.at).date()))

    def render(self, template: str, /, **values: Any) -> str:
        return _templates.get_template(f"{template}.html").render(
            request=self, _=self.say, ngettext=self.say_many, link=link, page=template, **values
        )


class Plain(Wording):
    """For a file, where nobody is logged in."""

    def __init__(self, language: str, zone: tzinfo | None) -> None:
        self._language, self._zone = language, zone

    @property
    def language(self) -> str:
        return self._language

    @property
    def zone(self) -> tzinfo | None:
        return self._zone
