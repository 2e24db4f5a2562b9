"""Texts as an id with arguments. They become a sentence only where someone reads them, in that person's language.

The id is the English text, with `{name}` for each argument. `scripts/texts` gathers the ids for gettext.
"""

import gettext
import io
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from msgspec import Struct

LANGUAGES = ("en", "de")
_BLANK = re.compile(r"\{(\w+)\}")


class Phrase(Struct, frozen=True, omit_defaults=True):
    id: str
    values: "dict[str, str | int | float | Phrase]" = {}
    plural: str | None = None
    """The English text for when the value `n` is not one."""

    def __str__(self) -> str:
        return say(self, "en")


def phrase(text: str, /, **values: object) -> Phrase:
    return Phrase(text, {name: _argument(value) for name, value in values.items()})


def plural(one: str, many: str, n: int, /, **values: object) -> Phrase:
    return Phrase(one, phrase(one, n=n, **values).values, many)


def verbatim(text: object) -> Phrase:
    """A user's own words, which are never translated."""
    return Phrase("{text}", {"text": str(text)})


def joined(parts: Iterable[Phrase | str], separator: str = " ") -> Phrase:
    values: dict[str, str | int | float | Phrase] = {f"part{place}": part for place, part in enumerate(parts)}
    return Phrase(separator.join(f"{{{name}}}" for name in values), values)


def phrase_of(error: BaseException) -> Phrase:
    """What an error says."""
    said = error.args[0] if error.args else None
    return said if isinstance(said, Phrase) else verbatim(error)


def say(said: Phrase, language: str) -> str:
    catalogue = _catalogue(language)
    count = said.values.get("n")
    if said.plural and isinstance(count, int):
        text = catalogue.ngettext(said.id, said.plural, count)
    else:
        text = catalogue.gettext(said.id) if said.id else ""

    def filled(blank: re.Match[str]) -> str:
        value = said.values.get(blank[1], blank[0])
        if isinstance(value, float):
            return decimal(value, language)
        return say(value, language) if isinstance(value, Phrase) else str(value)

    return _BLANK.sub(filled, text)


def decimal(number: float, language: str) -> str:
    if language == "en":
        return f"{number:g}"
    from babel.numbers import format_decimal

    return format_decimal(number, locale=language, group_separator=False)


def _argument(value: object) -> str | int | float | Phrase:
    return value if isinstance(value, int | float | Phrase) else str(value)


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    """Compiled on first use, so there is no build step. An English hub never loads Babel for it."""
    if language == "en":
        return gettext.NullTranslations()
    from babel.messages import mofile, pofile

    compiled = io.BytesIO()
    with files("insension_hub").joinpath(f"locale/{language}.po").open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))
