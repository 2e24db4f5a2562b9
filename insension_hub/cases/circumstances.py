"""The circumstances of a case: her signs, the room, the time of day, and which of the carers' beliefs applied."""

from zlib import crc32

from insension_hub.room.surroundings import Surroundings
from insension_hub.rules.conditions import Clauses, Value
from insension_hub.rules.resident import Rules

Circumstances = dict[str, Value]
SIGN, BELIEF, TIME_OF_DAY = "sign:", "belief:", "time of day"
_MOST_SIGNS = 64


def belief_name(clauses: Clauses) -> str | None:
    """Named by its content, so that old cases say nothing about a belief that has since been edited."""
    return f"{BELIEF}{crc32(repr(clauses).encode()):08x}" if clauses else None


def describe(rules: Rules, room: Surroundings, signs: dict[str, float]) -> Circumstances:
    hour = room.minute_of_day / 60
    found: Circumstances = dict(room.holding)
    found[TIME_OF_DAY] = (
        "night" if not 6 <= hour < 22 else "morning" if hour < 12 else "afternoon" if hour < 17 else "evening"
    )
    if room.situation:
        found["situation"] = room.situation
    telling = sorted(signs, key=lambda sign: (sign not in rules.signs, -signs[sign]))[:_MOST_SIGNS]
    found |= {SIGN + sign: round(float(signs[sign]), 2) for sign in telling}
    for response in rules.responses.values():
        if (belief := belief_name(response.likely_when)) and room.can_tell(response.likely_when):
            found[belief] = float(room.holds(response.likely_when))
    return found
