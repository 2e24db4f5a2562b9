"""Why a device can never do what a response asks, going by Home Assistant's description of it."""

from collections.abc import Callable

from insension_hub.messages.effects import Call
from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.room import devices
from insension_hub.room.devices import Device
from insension_hub.rules.responses import SETPOINTS, moves_or_locks

_SCENE_MEMBERS = ("light", "switch", "fan", "cover", "input_boolean")
_FEATURES = {
    "cover": {"open_cover": 1, "close_cover": 2, "set_cover_position": 4},
    "fan": {"percentage": 1, "oscillate": 2, "preset_mode": 8},
    "climate": {"temperature": 1, "target_temp_low": 2, "target_temp_high": 2},
    "media_player": {
        "media_pause": 1,
        "volume_set": 4,
        "turn_on": 128,
        "turn_off": 256,
        "play_media": 512,
        "select_source": 2048,
        "media_stop": 4096,
        "media_play": 16384,
    },
}
"""The bit of `supported_features` that each action, or key of its data, needs."""


def why_never(call: Call, current: Device, members: list[Device]) -> Phrase | None:
    """`members` are all that a group or scene holds, however deep."""
    if any(each.forbidden for each in (current, *members)):
        return phrase("it would move a door or a gate")
    if any(moves_or_locks(each.entity) or each.domain == "lock" for each in members):
        return phrase("it holds what looks like a lock, bed or hoist")
    if any(each.hides_members for each in (current, *members)):
        return phrase("its scene does not list what it sets, so that could be neither checked nor put back")
    # What a scene sets cannot be read beforehand, so it may hold nothing that has a limit.
    if current.domain == "scene" and any(each.domain not in _SCENE_MEMBERS for each in members):
        return phrase("its scene holds more than lights, switches, fans and blinds")
    asked = (call.action.partition(".")[2], *call.data)
    needed = _FEATURES.get(current.domain, {})
    lacking = [name for name in asked if current.features is not None and needed.get(name, 0) & ~current.features]
    lacking += [name for name in call.data if name.startswith("brightness") and not current.dims]
    return phrase("its device cannot do `{what}`", what=lacking[0]) if lacking else None


def why_never_among(call: Call, described: Callable[[str], Device | None]) -> Phrase | None:
    """The same, for any way of looking devices up. Nothing can be said of one that is unknown."""
    held = map(described, devices.members(call.entity, described))
    current = described(call.entity)
    return why_never(call, current, [member for member in held if member]) if current else None


def why_not_now(call: Call, current: Device) -> Phrase | None:
    if "hvac_mode" not in call.data and any(key in call.data and key not in current.settings for key in SETPOINTS):
        return phrase("its thermostat has no such setting in its present mode, so that could not be put back")
    return None
