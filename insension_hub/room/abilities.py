"""Why a device can never do what a response asks, going by Home Assistant's description of it."""

from collections.abc import Callable

from insension_hub.messages.effects import Call
from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.room import devices
from insension_hub.room.devices import Device
from insension_hub.rules.responses import SETPOINTS, SOUNDING, moves_or_locks

_SCENE_MEMBERS = ("light", "switch", "fan", "cover", "input_boolean")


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
    service = call.action.partition(".")[2]
    lacking = [name for name in (service, *call.data) if not current.can(name)]
    lacking += [name for name in call.data if name.startswith("brightness") and not current.dims]
    lacking += [value for key, value in call.data.items() if value not in current.choices.get(key, [value])]
    if lacking:
        return phrase("its device cannot do `{what}`", what=lacking[0])
    is_uncapped = current.domain == "media_player" and service in SOUNDING and not current.can("volume_set")
    return phrase("its volume cannot be set, so it could not be kept within the limit") if is_uncapped else None


def why_never_among(call: Call, described: Callable[[str], Device | None]) -> Phrase | None:
    """The same, for any way of looking devices up. Nothing can be said of one that is unknown."""
    held = map(described, devices.members(call.entity, described))
    current = described(call.entity)
    return why_never(call, current, [member for member in held if member]) if current else None


def why_not_now(call: Call, current: Device) -> Phrase | None:
    if "hvac_mode" not in call.data and any(key in call.data and key not in current.settings for key in SETPOINTS):
        return phrase("its thermostat has no such setting in its present mode, so that could not be put back")
    return None
