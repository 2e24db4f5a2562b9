"""The small typed values that rules are made of."""

import re
from collections.abc import Iterable
from datetime import date
from difflib import get_close_matches
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.messages.words import DAY, number, seconds, word

_HOTTEST_ROOM_C = 45.0


class MistakeError(ValueError):
    """A mistake at `path`, below the part of the rules that found it."""

    def __init__(self, text: Phrase, *path: str | int) -> None:
        super().__init__(text)
        self.path = path


def suggest(name: str, choices: Iterable[str]) -> Phrase:
    known = list(choices)
    if close := get_close_matches(name, known, 1):
        return phrase("Did you mean `{name}`?", name=close[0])
    return phrase("Use one of: {names}", names=", ".join(known)) if known else phrase("Add it first")


class Part(BaseModel):
    """A part of a YAML file. Keys may be in any letter case; unknown ones are errors; empty ones take their default."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in data:
            if word(key) not in known:
                raise MistakeError(phrase("unknown key. {hint}", hint=suggest(word(key), known)), key)
        return {word(key): value for key, value in data.items() if value is not None}


class Hours(NamedTuple):
    """A daily stretch in minutes after midnight. It may run past midnight."""

    start: int
    end: int

    def contains(self, minute: int) -> bool:
        return self.start <= minute < self.end if self.start < self.end else not self.end <= minute < self.start


def hours(value: object) -> Hours:
    ends = [
        re.fullmatch(r"(\d\d?)(?:[:.](\d\d)(?::00)?)?\s*(am|pm)?", end.strip())
        for end in re.split(r"[-\u2013\u2014]|\bto\b", str(value).lower())
    ]
    minutes = []
    for end in filter(None, ends):
        hour, minute = int(end[1]), int(end[2] or 0)
        if minute < 60 and hour * 60 + minute <= 1440 and not (end[3] and hour > 12):
            minutes.append((hour % 12 + 12 * (end[3] == "pm") if end[3] else hour) * 60 + minute)
    if not len(ends) == len(minutes) == 2:
        raise ValueError(phrase('{value} is not a stretch of the day. Write it like "20:30-06:30"', value=repr(value)))
    if minutes[0] == minutes[1]:
        raise ValueError(
            phrase('{value} starts when it ends. For the whole day write "00:00-24:00"', value=repr(value))
        )
    return Hours(*minutes)


def as_celsius(degrees: float, unit: str = "") -> float:
    """Where neither an entity nor the rules give the unit, the size does: no room is at 46 °C, nor kept at 45 °F."""
    is_fahrenheit = unit == "F" or (unit != "C" and degrees > _HOTTEST_ROOM_C)
    return round((degrees - 32) / 1.8, 2) if is_fahrenheit else degrees


def to_fahrenheit(degrees: float) -> float:
    return round(degrees * 1.8 + 32, 1)


def celsius(value: object) -> float:
    """Read `22`, `22 C` or `72 °F`."""
    found = re.fullmatch(r"([-+]?\d{1,3}(?:[.,]\d+)?)\s*[°º]?\s*([cf])?", str(value).strip().lower())
    if not found:
        raise ValueError(phrase("{value} is not a temperature. Write it like 21 C or 70 F", value=repr(value)))
    return as_celsius(float(found[1].replace(",", ".")), (found[2] or "").upper())


def fraction(value: object) -> float:
    """Read `0.5` or `50%`."""
    text = str(value).strip()
    amount = number(text.removesuffix("%"))
    if amount is None or not 0 <= (share := amount / 100 if text.endswith("%") else amount) <= 1:
        raise ValueError(phrase("{value} is not between 0 and 1. Write it like 0.4 or 40%", value=repr(value)))
    return share


def duration(value: object) -> float:
    if (length := seconds(value)) > 366 * DAY:
        raise ValueError(phrase("{value} is longer than a year. Write it like 30s, 5m or 2h", value=repr(value)))
    return length


def listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _lines(value: Any) -> Any:
    return "\n".join(map(str, value)) if isinstance(value, list) else value


def _entity(value: str) -> str:
    if not re.fullmatch(r"[a-z_0-9]+\.[a-z_0-9]+", name := value.strip().lower()):
        raise ValueError(
            phrase(
                "{value} is not a Home Assistant name. Write it like light.bedroom or light.turn_on", value=repr(value)
            )
        )
    return name


def _topic(value: str) -> str:
    if (
        not value
        or len(value) > 500
        or value.count("/") >= 200
        or not value.isprintable()
        or "#" in value
        or "+" in value
    ):
        raise ValueError(phrase("{value} is not one MQTT topic. Write it in full, without + or #", value=repr(value)))
    return value


def _date(value: object) -> date:
    try:
        return date.fromisoformat(str(value))
    except ValueError:
        raise ValueError(
            phrase("{value} is not a date. Write it as year-month-day, like 2027-01-31", value=repr(value))
        ) from None


Date = Annotated[date, BeforeValidator(_date)]
AnyCase = BeforeValidator(lambda value: word(value) if isinstance(value, str) else value)
OneOrMore = BeforeValidator(listed)
Text = Annotated[str, Field(min_length=1, max_length=300)]
LongText = Annotated[str, BeforeValidator(_lines), Field(min_length=1, max_length=3000)]
Word = Annotated[Text, AfterValidator(word)]
Duration = Annotated[float, BeforeValidator(duration)]
Period = Annotated[Duration, Field(gt=0)]
Celsius = Annotated[float, BeforeValidator(celsius)]
Fraction = Annotated[float, BeforeValidator(fraction)]
QuietHours = Annotated[
    Hours | None, PlainValidator(lambda v: None if str(v).lower() in ("none", "off", "no", "false") else hours(v))
]
EntityId = Annotated[str, AfterValidator(_entity)]
Topic = Annotated[str, AfterValidator(_topic)]
