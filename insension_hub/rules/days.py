"""Days of the week, as people write them."""

import re

from insension_hub.messages.phrases import phrase
from insension_hub.rules.values import listed

DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_NAMES = (
    ("monday", "montag"),
    ("tuesday", "dienstag"),
    ("wednesday", "mittwoch"),
    ("thursday", "donnerstag"),
    ("friday", "freitag"),
    ("saturday", "samstag"),
    ("sunday", "sonntag"),
)
_STRETCHES = {"weekday": "mon-fri", "weekend": "sat-sun"}


def days(written: object) -> set[str]:
    """From a day, a stretch like `mon-fri`, or a list of them."""
    found = set()
    for part in (part.strip() for each in listed(written) for part in str(each).lower().split(",")):
        ends = re.split(r"\s*(?:[-\u2013]|\bto\b)\s*", _STRETCHES.get(part.removesuffix("s"), part), maxsplit=1)
        first, last = _day(ends[0]), _day(ends[-1])
        found |= {DAYS[(first + step) % 7] for step in range((last - first) % 7 + 1)}
    return found


def _day(text: str) -> int:
    start = text.rstrip(".").removesuffix("s") if len(text) > 3 else text.rstrip(".")
    found = [number for number, names in enumerate(_NAMES) if any(name.startswith(start) for name in names)]
    if len(found) != 1:
        raise ValueError(phrase("{text} is not a day. Write it like mon, or mon-fri", text=repr(text)))
    return found[0]
