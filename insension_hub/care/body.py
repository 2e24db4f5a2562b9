"""Readings of her own body, and the signs that are conditions on readings, as one more source."""

from insension_hub.messages.events import Signals
from insension_hub.room.surroundings import Surroundings
from insension_hub.rules.resident import Rules

SOURCE = "body"
EVERY_S = 2.0
_SWITCH = {"on": 1.0, "off": 0.0}


def signals(rules: Rules, room: Surroundings) -> Signals:
    """What rests on a stale reading is left out."""
    signs = {name: float(room.holds(when)) for name, when in rules.reading_signs.items() if room.can_tell(when)}
    values = ((name, room.readings[name].value) for name in rules.body if name in room.readings and name not in signs)
    numbers = {name: _SWITCH.get(value) if isinstance(value, str) else value for name, value in values}
    inputs = {name: value for name, value in numbers.items() if value is not None}
    return Signals(SOURCE, tuple(signs), list(signs.values()), tuple(inputs), list(inputs.values()))
