"""The one setting of a response that moves towards what has worked."""

from typing import Any

from insension_hub.messages.effects import Call
from insension_hub.messages.words import number
from insension_hub.rules.responses import Limits
from insension_hub.rules.values import as_celsius

_DIALS = {
    "brightness_pct": ("brightness", 2.55, 1, 100),
    "brightness": ("brightness", 1, 1, 255),
    "percentage": ("percentage", 1, 1, 100),
    "position": ("current_position", 1, 0, 100),
    "volume_level": ("volume_level", 1, 0, 1),
    "temperature": ("temperature", 1, 0, 0),
}
"""Each key of `data` that can be adapted: the attribute that reports it, that attribute's scale, and its range."""


def _dial(call: Call) -> str | None:
    return next((key for key in _DIALS if number(call.data.get(key)) is not None), None)


def written(call: Call | None) -> float | None:
    return float(call.data[key]) if call and (key := _dial(call)) else None


def reported(call: Call, attributes: dict[str, Any]) -> float | None:
    """Where a device stands on the dial that this call sets."""
    if (key := _dial(call)) is None or (value := number(attributes.get(_DIALS[key][0]))) is None:
        return None
    return as_celsius(value) if key == "temperature" else value / _DIALS[key][1]


def adapted(call: Call, setting: float | None, limits: Limits) -> Call:
    """The call with a learned setting, within the limits."""
    if (key := _dial(call)) is None or setting is None:
        return call
    highest = {"temperature": limits.temperature[1], "volume_level": limits.volume}.get(key, setting)
    if abs(setting - float(call.data[key])) < 1e-6 and setting <= highest + 1e-6:
        return call
    value: float
    if key == "temperature":
        value = min(max(round(setting * 2) / 2, limits.temperature[0]), limits.temperature[1])
    elif key == "volume_level":
        value = min(round(setting, 2), limits.volume)
    else:
        value = min(max(round(setting), _DIALS[key][2]), _DIALS[key][3])
    return Call(call.action, call.entity, call.data | {key: value})
