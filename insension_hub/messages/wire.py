"""Payloads under `insension/<id>/` to events. A bad field is dropped with a warning and the rest counts."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, tzinfo
from functools import lru_cache
from math import isfinite
from typing import Any, NamedTuple, get_args

import msgspec
from pydantic_core import from_json

from insension_hub.errors import HubError
from insension_hub.messages import vocabulary
from insension_hub.messages.events import (
    AlertAnswered,
    CommandAnswered,
    Event,
    Health,
    Journalled,
    Pause,
    SetSituation,
    Sighting,
    Signals,
)
from insension_hub.messages.journal import Noted
from insension_hub.messages.phrases import Phrase, phrase, phrase_of
from insension_hub.messages.teaching import LATEST, LONGEST_SPAN_S, Place, Retract, Teach
from insension_hub.messages.words import (
    FEELINGS,
    HOUR,
    MINUTE,
    AlertAnswer,
    AlertKind,
    CommandAnswer,
    Feeling,
    is_spelled,
    number,
    seconds,
    timestamp,
    word,
)

MAX_BYTES = 256 * 1024
MAX_NAMES = 2048
MAX_NAME_LENGTH = 100
MOST_ADVICE, LONGEST_ADVICE = 10, 300
LARGEST_VALUE = 1e12
LAST_SECONDS = 3.0
"""What a label with no span of its own covers."""
LONGEST_NOTE = 1000
LONGEST_PAUSE = 2 * HOUR
LONGEST_SITUATION = 24 * HOUR

Warner = Callable[[str], None]
Fields = dict[str, Any]


class _Arrival(NamedTuple):
    wall: float
    zone: tzinfo | None


class BadPayloadError(HubError):
    """Nothing in the message can be used."""


def decode(raw: bytes) -> Any:
    """The JSON value of a payload, or its text if it is no JSON."""
    if len(raw) > MAX_BYTES:
        raise BadPayloadError(
            phrase(
                "the payload is larger than {size} KB. Send numbers, not pictures or sound",
                size=MAX_BYTES // 1024,
            )
        )
    try:
        return from_json(raw, cache_strings="keys")
    except ValueError:
        pass
    try:
        return raw.decode()
    except UnicodeDecodeError:
        raise BadPayloadError(phrase("the payload is binary. Send JSON in UTF-8")) from None


def encode(payload: Any) -> bytes:
    return payload.encode() if isinstance(payload, str) else msgspec.json.encode(payload)


def parse(subtopic: str, payload: Any, wall: float, warn: Warner, zone: tzinfo | None = None) -> Event | None:
    """The event in a live message, or None if it is old news."""
    reader, late_after = INBOUND[subtopic]
    if type(payload) is not dict:
        raise BadPayloadError(phrase("expected a JSON object, but got {payload}", payload=_shown(payload)))
    if (at := payload.get("at")) is not None:
        if (sent := number(at)) is None:
            warn(f"dropped `at`: {_shown(at)} is not a time in Unix seconds")
        elif wall - sent > late_after:
            warn(f"ignored a message sent more than {late_after:.0f} s ago. If this goes on, set the sender's clock")
            return None
    return reader(payload, _Arrival(wall, zone), warn)


def _signals(fields: Fields, arrival: _Arrival, warn: Warner) -> Signals:
    signals, features, joints = fields.get("signals"), fields.get("features"), fields.get("joints")
    if signals is None and features is None and joints is None and "source" not in fields:
        raise BadPayloadError(phrase('expected a message like {"source": "camera", "signals": {"smile": 0.9}}'))
    listed = type(signals) is list
    signs, strengths = _strengths("signals", signals, warn)
    inputs, values = _numbers("features", features, -LARGEST_VALUE, LARGEST_VALUE, warn)
    if joints is not None:
        axes, coordinates = _numbers("joints", _coordinates(joints, warn), -LARGEST_VALUE, LARGEST_VALUE, warn)
        inputs, values = inputs + axes, values + coordinates
    # A list in which nothing was readable must not deny what the source listed before.
    listed = listed and (bool(signs) or not signals)
    return Signals(_source(fields, warn), signs, strengths, inputs, values, listed, _text(fields, "version"))


def _context(fields: Fields, arrival: _Arrival, warn: Warner) -> Sighting:
    def seen(key: str) -> dict[str, float] | None:
        found = dict(zip(*_strengths(key, fields.get(key), warn), strict=True))
        return found if isinstance(fields.get(key), dict | list) else None

    return Sighting(_source(fields, warn), seen("people"), seen("objects"))


def _feedback(fields: Fields, arrival: _Arrival, warn: Warner) -> Event:
    by = _text(fields, "by")
    if "alert" in fields:
        shown: Any = kind if (kind := word(_text(fields, "kind"))) in get_args(AlertKind) else None
        return AlertAnswered(_text(fields, "alert"), _answer(fields, AlertAnswer), by, _text(fields, "was"), shown)
    if "command" in fields:
        return CommandAnswered(_text(fields, "command"), _answer(fields, CommandAnswer), by)
    if "note" in fields:
        return _note(fields, arrival)
    if "retract" in fields:
        return Retract(LATEST if fields["retract"] is True else _text(fields, "retract"), by)
    if "word" in fields and (means := _means(fields)):
        return Place(word(_text(fields, "word")), means)
    if fields.keys() & {"label", "hint", "sign"}:
        return _teaching(fields, arrival, warn)
    raise BadPayloadError(phrase("expected `label`, `hint`, `sign`, `note`, `retract`, `alert` or `command`"))


def _note(fields: Fields, arrival: _Arrival) -> Journalled:
    """With no id of its own it takes one from its kind and second, so that a repeated message makes one note."""
    kind, text = fields["note"], str(fields.get("text") if fields.get("text") is not None else "")
    if not (isinstance(kind, str) and _is_name(kind)) or len(text) > LONGEST_NOTE:
        raise BadPayloadError(
            phrase('expected a word like {"note": "seizure"}, and a `text` of up to 1,000 characters')
        )
    start = _moment(fields, "from", arrival, _moment(fields, "to", arrival, arrival.wall))
    end = _moment(fields, "to", arrival, start)
    if not 0 < start <= min(end, arrival.wall + MINUTE) or end > arrival.wall + 24 * HOUR:
        raise BadPayloadError(phrase("a note must begin in the past, and before it ends"))
    kind = kind.strip() if is_spelled(kind) else word(kind)
    own_id, removed = _text(fields, "id") or f"{word(kind)}-{round(start)}", fields.get("remove") is True
    return Journalled(Noted(own_id, kind, start, end, text, removed, by=_text(fields, "by")))


def _teaching(fields: Fields, arrival: _Arrival, warn: Warner) -> Teach:
    named = fields.get("sign", fields.get("label"))
    odds = dict(zip(*_numbers("hint", fields.get("hint") if named is None else None, 0, 1, warn), strict=True))
    if isinstance(named, str) and _is_name(named):
        odds = {word(named): 1.0}
    if (
        not 0 < len(odds) <= 20
        or not max(odds.values())
        or any(name in ("unsure", "not_seen", "paused", "none") for name in odds)
    ):
        raise BadPayloadError(
            phrase('expected a word like {"label": "pleasure"}, or odds like {"hint": {"pleasure": 0.7}}')
        )
    means = _means(fields)
    end = min(arrival.wall, _moment(fields, "to", arrival, number(fields.get("at")) or arrival.wall))
    start = _moment(fields, "from", arrival, end - LAST_SECONDS)
    if not 0 < end - start <= LONGEST_SPAN_S:
        raise BadPayloadError(
            phrase(
                "`from` must be before `to` and before now, by at most {minutes} minutes",
                minutes=round(LONGEST_SPAN_S / 60),
            )
        )
    return Teach(
        {name: float(chance) for name, chance in odds.items()},
        start,
        end,
        means,
        "sign" in fields or vocabulary.NOT_HERS in odds,
        _text(fields, "id"),
        _text(fields, "by"),
        named.strip() if isinstance(named, str) and is_spelled(named) else "",
    )


def _means(fields: Fields) -> Feeling | None:
    means = word(_text(fields, "means") or _text(fields, "state"))
    if means and means not in FEELINGS:
        raise BadPayloadError(
            phrase("`means` is {means}. Use one of: {feelings}", means=repr(means), feelings=", ".join(FEELINGS))
        )
    return next((feeling for feeling in FEELINGS if feeling == means), None)


def _moment(fields: Fields, key: str, arrival: _Arrival, default: float) -> float:
    """Unix seconds, an ISO time, or zero or less for that many seconds ago."""
    if (value := fields.get(key)) is None:
        return default
    if (at := number(value)) is not None:
        return at if at > 0 else arrival.wall + at
    try:
        return timestamp(datetime.fromisoformat(str(value)), arrival.zone)
    except (ValueError, OverflowError):
        raise BadPayloadError(
            phrase(
                "`{key}` is {value}. Give Unix seconds, or a time like 2027-01-31T20:30", key=key, value=_shown(value)
            )
        ) from None


def _health(fields: Fields, arrival: _Arrival, warn: Warner) -> Health:
    """The hub's own cameras also send their advice as `phrases`, so that it can be translated."""
    texts = fields["advice"][:MOST_ADVICE] if isinstance(fields.get("advice"), list) else []
    advice = [Phrase("".join(filter(str.isprintable, str(text)[:LONGEST_ADVICE]))) for text in texts]
    if len(str(fields.get("phrases"))) <= MOST_ADVICE * LONGEST_ADVICE:
        with suppress(msgspec.ValidationError):
            advice = msgspec.convert(fields.get("phrases"), list[Phrase])
    return Health(_source(fields, warn), tuple(advice), fields.get("failed") is True)


def _pause(fields: Fields, arrival: _Arrival, warn: Warner) -> Pause:
    return Pause(_duration(fields, LONGEST_PAUSE, warn), _text(fields, "by"))


def _situation(fields: Fields, arrival: _Arrival, warn: Warner) -> SetSituation:
    return SetSituation(_text(fields, "name"), _duration(fields, LONGEST_SITUATION, warn), _text(fields, "by"))


INBOUND: dict[str, tuple[Callable[[Fields, _Arrival, Warner], Event], float]] = {
    "signals": (_signals, 10),
    "context": (_context, 30),
    "feedback": (_feedback, 60),
    "health": (_health, 60),
    "pause": (_pause, 60),
    "situation": (_situation, 60),
}
"""Each subtopic's reader, and the age in seconds past which its messages are late."""


def _strengths(key: str, value: Any, warn: Warner) -> tuple[tuple[str, ...], list[float]]:
    if type(value) is list:
        names = [name for name in value if isinstance(name, str)]
        if len(names) < len(value):
            warn(f"dropped part of `{key}`: a list may hold only names")
        value = dict.fromkeys(names, 1.0)
    return _numbers(key, value, 0, 1, warn)


def _numbers(key: str, value: Any, low: float, high: float, warn: Warner) -> tuple[tuple[str, ...], list[float]]:
    if value is None:
        return (), []
    if type(value) is not dict or len(value) > MAX_NAMES:
        warn(f"dropped `{key}`: expected up to {MAX_NAMES} names with a number each, but got {_shown(value)}")
        return (), []
    values = list(value.values())
    try:
        if isfinite(sum(values)) and low <= min(values) and max(values) <= high and (names := _names(tuple(value))):
            return names, values
    except (TypeError, ValueError, OverflowError):
        pass
    good, bad = {}, []
    for name, raw in value.items():
        amount = float(raw) if isinstance(raw, bool) else number(raw)
        if amount is not None and low <= amount <= high and _is_name(name):
            good[word(name)] = amount
        elif raw is not None:
            bad.append(name)
    if bad:
        warn(f"dropped {_shown(bad)} from `{key}`: each needs a short name and a number from {low:g} to {high:g}")
    return tuple(good), list(good.values())


@lru_cache(maxsize=128)
def _names(written: tuple[str, ...]) -> tuple[str, ...] | None:
    """Sources repeat their names in every message, so these are checked once."""
    if not all(map(_is_name, written)):
        return None
    names = tuple(map(word, written))
    return names if len(set(names)) == len(names) else None


def _is_name(name: str) -> bool:
    return len(name) <= MAX_NAME_LENGTH and name.isprintable() and bool(word(name))


def _coordinates(joints: Any, warn: Warner) -> Any:
    if type(joints) is not dict:
        return joints
    flat = {}
    for name, point in joints.items():
        if type(point) is list and len(point) == 3:
            flat[name + "_x"], flat[name + "_y"], flat[name + "_z"] = point
        elif point is not None:
            warn(f"dropped the joint {_shown(name)}: expected [x, y, z]")
    return flat


def _source(fields: Fields, warn: Warner) -> str:
    source = fields.get("source")
    if type(source) is str and _is_name(source):
        return word(source)
    warn('`source` should name the sender, like "camera". Took it as "unnamed"')
    return "unnamed"


def _text(fields: Fields, key: str) -> str:
    value = fields.get(key)
    return "" if value is None else "".join(filter(str.isprintable, str(value)[:MAX_NAME_LENGTH])).strip()


def _answer(fields: Fields, choices: Any) -> Any:
    if (answer := word(_text(fields, "answer"))) not in get_args(choices):
        raise BadPayloadError(
            phrase(
                "`answer` is {answer}. Use one of: {choices}", answer=repr(answer), choices=", ".join(get_args(choices))
            )
        )
    return answer


def _duration(fields: Fields, longest: float, warn: Warner) -> float:
    try:
        asked = seconds(fields.get("for"))
    except ValueError as error:
        raise BadPayloadError(phrase("`for`: {error}", error=phrase_of(error))) from None
    if asked > longest:
        warn(f"shortened `for` to {longest / HOUR:.0f} h, the longest allowed")
    return min(asked, longest)


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
