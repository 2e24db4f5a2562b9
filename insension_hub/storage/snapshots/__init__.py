"""Snapshots of a core, as versioned types that are not the live objects."""

from contextlib import suppress
from typing import Any

import msgspec

from insension_hub.care.state import CareState
from insension_hub.storage.snapshots.format_2 import Snapshot

_COUNTED = ("episodes", "requests", "helping", "alerts", "teaching")
_LASTING = ("likes", "runs", "room")


def dump(state: CareState) -> bytes:
    plain = msgspec.to_builtins(state)
    for held in plain["observed"]["held"]:
        held["strengths"] = list(map(float, held["strengths"]))  # A source may send `true` for a sign.
    return msgspec.json.encode(msgspec.convert(plain, Snapshot))


def load(raw: bytes) -> CareState:
    """Raises `msgspec.DecodeError` if any part cannot be read."""
    return _live(msgspec.json.decode(raw, type=Snapshot))


def salvage(raw: bytes, wall: float) -> CareState:
    """What can still be read of a damaged snapshot. New ids start from the time, so that none repeats an old one."""
    parts: dict[str, Any] = {name: {"count": int(wall)} for name in _COUNTED}
    with suppress(msgspec.DecodeError, TypeError):
        found = msgspec.json.decode(raw, type=dict[str, Any])
        for name in found.keys() & _LASTING:
            with suppress(msgspec.DecodeError):
                _live(msgspec.convert({name: found[name]}, Snapshot))
                parts[name] = found[name]
    return _live(msgspec.convert(parts, Snapshot))


def _live(snapshot: Snapshot) -> CareState:
    return msgspec.convert(msgspec.to_builtins(snapshot), CareState)
