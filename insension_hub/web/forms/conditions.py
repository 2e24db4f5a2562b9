"""A condition as the fields of a form: times, days, rows of comparisons, and how long it must last."""

import re
from collections.abc import Mapping
from typing import Any

from insension_hub.errors import HubError
from insension_hub.messages.phrases import phrase
from insension_hub.messages.words import HOUR, MINUTE, number, seconds, word
from insension_hub.rules.days import DAYS, days
from insension_hub.rules.values import hours, listed

Fields = Mapping[str, str]
_UNITS = {"h": HOUR, "m": MINUTE, "s": 1.0}
_COMPARISONS = ("is", "not", "below", "above")


def plain(text: str) -> str | float:
    amount = number(text)
    return text if amount is None else int(amount) if amount.is_integer() else amount


def shown_duration(key: str, written: object, unit: str = "s") -> dict[str, str]:
    if written is None:
        return {key: "", f"{key}_unit": unit}
    length = seconds(written)
    if not re.fullmatch(f"[\\d.]+{(unit := str(written)[-1])}", str(written)) or unit not in _UNITS:
        unit = next((name for name, size in _UNITS.items() if length and length % size == 0), "s")
    return {key: f"{length / _UNITS[unit]:g}", f"{key}_unit": unit}


def duration(key: str, fields: Fields) -> str | None:
    amount = fields.get(key, "")
    if number(amount) is None:
        return amount or None
    if fields.get(f"{key}_unit") not in _UNITS:
        raise HubError(phrase("Say whether {amount} is in seconds, minutes or hours.", amount=amount))
    return f"{plain(amount)}{fields[f'{key}_unit']}"


def shown_stretch(key: str, written: object) -> dict[str, str]:
    ends = (f"{minute // 60 % 24:02}:{minute % 60:02}" for minute in hours(written))
    return dict(zip((f"{key}_from", f"{key}_to"), ends, strict=True))


def stretch(key: str, fields: Fields) -> str | None:
    start, end = fields.get(f"{key}_from", ""), fields.get(f"{key}_to", "")
    if bool(start) != bool(end):
        raise HubError(phrase("Give both the time at which it begins and the time at which it ends."))
    if start == end not in ("", "00:00"):
        raise HubError(phrase("It ends when it begins. For the whole day, leave both times empty."))
    return f"{start}-{'24:00' if end == '00:00' else end}" if start else None


def shown(key: str, written: Any) -> dict[str, str] | None:
    """None if it is more than the form can show."""
    tests = {word(subject): test for subject, test in (written or {}).items()}
    fields = shown_duration(f"{key}_for", tests.pop("for", None))
    if isinstance(tests.get("days"), dict) or isinstance(tests.get("time"), dict | list):
        return None
    fields |= {f"{key}_{day}": "on" for day in days(tests.pop("days", []))}
    fields |= shown_stretch(key, tests.pop("time")) if "time" in tests else {}
    rows = [
        (subject, word(how), ", ".join(map(str, listed(value))))
        for subject, test in tests.items()
        for how, value in (test if isinstance(test, dict) else {"is": test}).items()
    ]
    for row, (subject, how, value) in enumerate(rows):
        fields |= {f"{key}_{row}": subject, f"{key}_{row}_how": how, f"{key}_{row}_value": value}
    return fields if all(how in _COMPARISONS for _, how, _ in rows) else None


def rows_in(key: str, fields: Fields) -> list[str]:
    return [name for name, subject in fields.items() if subject and re.fullmatch(rf"{re.escape(key)}_\d+", name)]


def answered(key: str, fields: Fields) -> dict[str, Any]:
    tests: dict[str, dict[str, Any]] = {}
    for row in rows_in(key, fields):
        text = fields.get(f"{row}_value", "")
        values = [plain(each.strip()) for each in ([text] if number(text) is not None else text.split(","))]
        test, how = tests.setdefault(fields[row], {}), fields.get(f"{row}_how", "is")
        if how in test and how not in ("is", "not"):
            raise HubError(phrase("Two rows make the same comparison. Keep one."))
        values = [*listed(test.get(how, [])), *values]
        test[how] = values if values[1:] else values[0]
    compared = {subject: test["is"] if [*test] == ["is"] else test for subject, test in tests.items()}
    timed = {"days": [day for day in DAYS if fields.get(f"{key}_{day}")], "time": stretch(key, fields)}
    condition = {subject: test for subject, test in timed.items() if test} | compared
    return condition | ({"for": lasting} if condition and (lasting := duration(f"{key}_for", fields)) else {})
