"""The words and quantities that rules files and messages share."""

import math
import re
import unicodedata
from datetime import datetime, tzinfo
from functools import lru_cache
from typing import Literal, get_args

from insension_hub.messages.phrases import phrase

Feeling = Literal["pleasure", "displeasure", "neutral"]
State = Literal["pleasure", "displeasure", "neutral", "unsure", "not_seen", "paused"]
Communication = Literal["comment", "demand", "protest"]
AlertKind = Literal["urgent", "displeasure", "request", "suggestion", "not_seen", "fault"]
AlertStatus = Literal["raised", "escalated", "acknowledged", "resolved"]
AlertAnswer = Literal["on_my_way", "resolved", "false_alarm", "approve", "away"]
CommandAnswer = Literal["helped", "did_not_help", "never", "allow", "stop"]
ModelName = Literal["auto", "unique", "valence", "calm", "calm_single"]

FEELINGS: tuple[Feeling, ...] = get_args(Feeling)
COMMUNICATIONS: tuple[Communication, ...] = get_args(Communication)

MINUTE, HOUR, DAY = 60.0, 3600.0, 86400.0
PRESENT = 0.5
"""A sign, a person or an object counts as present from this strength up."""

_SECONDS = {
    **dict.fromkeys(("ms",), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), MINUTE),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), HOUR),
    **dict.fromkeys(("d", "day", "days"), DAY),
}
_PART = re.compile(r"(\d+(?:[.,]\d+)?)\s*([a-z]+)\s*")


@lru_cache(maxsize=4096)
def word(text: str) -> str:
    """The spelling under which names are compared: `Arch back` and `arch-back` are both `arch_back`."""
    return "_".join(unicodedata.normalize("NFC", text).casefold().replace("-", " ").split())


def spoken(name: str) -> str:
    """A name as it reads in a sentence."""
    return name.replace("_", " ")


def is_spelled(name: str) -> bool:
    """Whether a name has a capital or a letter that `word` would lose, as "Fuß an Ohr" has."""
    return spoken(word(name)) != spoken(name[:1].lower() + name[1:])


def number(value: object) -> float | None:
    """The finite number that a value holds or spells, if any. A comma is a decimal one."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        result = float(value.replace(",", ".").replace("\u2212", "-") if isinstance(value, str) else value)
    except (ValueError, OverflowError):
        return None
    return result if math.isfinite(result) else None


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "@", "+", "-")) and number(cell) is None else cell


def timestamp(moment: datetime, zone: tzinfo | None) -> float:
    """Unix seconds. A time with no zone of its own is in `zone`, or this machine's if that is None."""
    held = moment.replace(year=min(max(moment.year, 1972), 9996)) if not 1972 <= moment.year <= 9996 else moment
    return (held if held.tzinfo else held.replace(tzinfo=zone)).timestamp()


def seconds(value: object) -> float:
    """Read `90s`, `1h 30m`, `00:05:00` or a number of seconds."""
    text = str(value).strip().lower()[:80]
    if (plain := number(value)) is not None and plain >= 0:
        return plain
    if clock := re.fullmatch(r"(\d+):(\d\d):(\d\d)", text):
        return int(clock[1]) * HOUR + int(clock[2]) * MINUTE + int(clock[3])
    parts = _PART.findall(text)
    if not parts or _PART.sub("", text) or any(unit not in _SECONDS for _, unit in parts):
        raise ValueError(phrase("{text} is not a length of time. Write it like 30s, 5m or 2h", text=repr(text)))
    return sum(float(amount.replace(",", ".")) * _SECONDS[unit] for amount, unit in parts)
