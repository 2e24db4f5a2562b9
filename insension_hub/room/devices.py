"""What an action should do to a Home Assistant device, and how to put the device back.

An action on a missing device reports success, so only the resulting state counts as proof.
"""

import math
from collections.abc import Callable
from typing import Any

from msgspec import Struct, structs

from insension_hub.messages.effects import Call
from insension_hub.messages.events import LAST_VOLUME, EntityState
from insension_hub.messages.words import number
from insension_hub.rules.responses import FADE_S, SETPOINTS, SOUNDING, Limits
from insension_hub.rules.values import as_celsius, to_fahrenheit

Settings = dict[str, Any]
"""A device's `state` and those attributes that someone can set. In a target, `state` lists the acceptable ones."""

COLOURS = {
    "color_temp": "color_temp_kelvin",
    **{mode: f"{mode}_color" for mode in ("hs", "xy", "rgb", "rgbw", "rgbww")},
}
"""The attribute that a light really holds in each of its colour modes. Home Assistant derives the others from it."""
_SETTABLE = {
    "light": ("brightness", "color_mode", *COLOURS.values()),
    "media_player": ("volume_level", "source"),
    "climate": SETPOINTS,
    "fan": ("percentage", "preset_mode", "oscillating"),
    "cover": ("current_position",),
}
_TOLERANCE = {
    "brightness": 5,
    "color_temp_kelvin": 100,
    "hs_color": 5,
    "xy_color": 0.02,
    **dict.fromkeys(("rgb_color", "rgbw_color", "rgbww_color"), 8),
    "volume_level": 0.02,
    "percentage": 2,
    "current_position": 3,
    **dict.fromkeys(SETPOINTS, 0.51),
}
UNKNOWN_VOLUME = 0.1
"""For a speaker that is off and has never told its volume, so that the cap does not raise it."""
SILENT = ["idle", "paused", "off", "standby", "on"]
_STATES = {
    "turn_on": ["on"],
    "turn_off": ["off"],
    "media_player.turn_on": ["on", "idle", "playing", "paused"],
    "media_player.turn_off": ["off", "standby"],
    "climate.turn_on": ["heat", "heat_cool", "auto", "cool", "dry", "fan_only"],
    "play_media": ["playing"],
    "media_play": ["playing"],
    "media_pause": ["paused", *SILENT],
    "media_stop": SILENT,
    "open_cover": ["open"],
    "close_cover": ["closed"],
}
_CHOICES = {"hvac_mode": "hvac_modes", "preset_mode": "preset_modes", "source": "source_list"}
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
_ON_ITS_WAY = {"opening": "open", "closing": "closed", "buffering": "playing"}


class Device(Struct, frozen=True):
    entity: str
    settings: Settings
    available: bool = True
    moving: bool = False
    members: tuple[str, ...] = ()
    forbidden: bool = False
    """A door, a gate or the like, known only from Home Assistant's description of it."""
    fahrenheit: bool = False
    step: float = 0.0
    """Of a fan's percentage or a thermostat's degrees."""
    degrees: tuple[float, float] = (-math.inf, math.inf)
    features: int | None = None
    dims: bool = True
    hides_members: bool = False
    choices: dict[str, list[Any]] = {}
    """What it offers for `hvac_mode`, `preset_mode` and `source`."""
    volume: float | None = None
    """The last that it told. A speaker that is off tells none, and comes back on with that."""

    @property
    def domain(self) -> str:
        return self.entity.partition(".")[0]

    def can(self, what: str) -> bool:
        """An action or a key of its data. What Home Assistant says nothing against is taken to work."""
        return self.features is None or not _FEATURES.get(self.domain, {}).get(what, 0) & ~self.features


def device(event: EntityState) -> Device:
    domain, attributes = event.entity.partition(".")[0], event.attributes
    settings = {key: attributes[key] for key in _SETTABLE.get(domain, ()) if attributes.get(key) is not None}
    if domain == "scene":
        settings["ran"] = event.state
    else:
        settings["state"] = _ON_ITS_WAY.get(event.state, event.state)
    if domain == "script":
        settings["ran"] = attributes.get("last_triggered")
    if domain == "light":
        native = COLOURS.get(attributes.get("color_mode") or ("hs" if "hs_color" in settings else "color_temp"))
        settings = {key: value for key, value in settings.items() if key == native or key not in COLOURS.values()}
    members = attributes.get("entity_id", attributes.get("group_entities"))
    lowest, highest, features = (number(attributes.get(key)) for key in ("min_temp", "max_temp", "supported_features"))
    degrees = highest or number(attributes.get("temperature")) or number(attributes.get("current_temperature")) or 0
    return Device(
        event.entity,
        settings,
        available=event.state != "unavailable" and (event.state != "unknown" or domain == "scene"),
        moving=event.state in ("opening", "closing"),
        members=tuple(map(str, members)) if isinstance(members, list) else (),
        forbidden=attributes.get("device_class") in ("door", "garage", "gate"),
        fahrenheit=as_celsius(degrees) != degrees,
        step=number(attributes.get("percentage_step", attributes.get("target_temp_step"))) or 0.0,
        degrees=(-math.inf if lowest is None else lowest, math.inf if highest is None else highest),
        features=None if features is None else int(features),
        dims=attributes.get("supported_color_modes") != ["onoff"],
        volume=number(settings.get("volume_level", attributes.get(LAST_VOLUME))),
        choices={key: attributes[name] for key, name in _CHOICES.items() if isinstance(attributes.get(name), list)},
        hides_members=domain == "scene" and not isinstance(members, list),
    )


def members(entity: str, described: Callable[[str], Device | None]) -> list[str]:
    """All that a group or scene holds, through the groups within it."""
    found = [entity]
    for name in found:
        group = described(name)
        found += [member for member in dict.fromkeys(group.members if group else ()) if member not in found]
    return found[1:]


def _settable(degrees: float, most: float, thermostat: Device) -> float:
    """The nearest that the thermostat takes, and not through rounding over the limit."""
    if step := thermostat.step:
        degrees = round(step * min(round(degrees / step), math.floor(most / step + 1e-6)), 2)
    return min(max(degrees, thermostat.degrees[0]), thermostat.degrees[1])


def plan(call: Call, current: Device, limits: Limits, fahrenheit: bool | None) -> tuple[Call, ...]:
    """The calls that carry out an action: in the thermostat's unit, and with the volume capped before any sound."""
    data = dict(call.data)
    if current.domain == "climate":
        in_its_unit = to_fahrenheit if (current.fahrenheit if fahrenheit is None else fahrenheit) else float
        most = in_its_unit(limits.temperature[1])
        data |= {key: _settable(in_its_unit(data[key]), most, current) for key in SETPOINTS if key in data}
    if current.domain == "media_player" and call.action.partition(".")[2] in SOUNDING:
        volume, is_off = current.volume, current.settings.get("state") in ("off", "standby")
        most = min(limits.volume, UNKNOWN_VOLUME) if volume is None and is_off else limits.volume
        wanted = data.pop("volume_level", most if volume is None or volume > most else None)
        if wanted is not None:
            cap = Call("media_player.volume_set", call.entity, {"volume_level": wanted})
            return cap, Call(call.action, call.entity, data)
    return (Call(call.action, call.entity, data),)


def target(calls: tuple[Call, ...]) -> Settings:
    """What a device should report after these calls."""
    result: Settings = {}
    for call in calls:
        domain, service = call.action.split(".")
        if domain == "scene" or call.action == "script.turn_on":
            continue
        data = call.data
        if states := _STATES.get(call.action, _STATES.get(service)):
            result["state"] = states
        # Lights map colours onto what they can show, so a colour is not held against them.
        result |= {key: data[key] for key in _SETTABLE.get(domain, ()) if key in data and "color" not in key}
        if (percent := number(data.get("brightness_pct"))) is not None:
            result["brightness"] = round(percent * 2.55)
        if "position" in data:
            result["current_position"] = data["position"]
        if "hvac_mode" in data:
            result["state"] = [data["hvac_mode"]]
        if (level := number(result.get("brightness", result.get("percentage")))) is not None:
            result["state"] = ["on" if level else "off"]
    return result


def obeying(current: Device, wanted: Settings) -> Device:
    """The device as it will be once it has obeyed."""
    state = {"state": wanted["state"][0]} if "state" in wanted else {}
    return structs.replace(current, settings=current.settings | wanted | state)


def meets(current: Device, wanted: Settings) -> bool:
    """An attribute that the device does not report is not held against it."""
    settings = current.settings
    return all(
        settings["state"] in value if key == "state" else _close(key, settings[key], value, current.step)
        for key, value in wanted.items()
        if key in settings
    )


def differs(one: Settings, other: Settings) -> bool:
    return any(not _close(key, one[key], other[key]) for key in one.keys() & other.keys() - {"ran"})


def ended_by_itself(before: Settings, current: Device) -> bool:
    """A song or a script that has run to its end."""
    finished = before.get("state") in ("playing", "paused") and current.settings.get("state") in ("idle", "standby")
    return finished or current.domain in ("script", "scene")


def restore(before: Settings, current: Device, *, may_sound: bool) -> tuple[Call, ...]:
    """The calls that put a device back as it was."""
    entity, domain, now = current.entity, current.domain, current.settings
    changed = {key: before[key] for key in before if key not in now or not _close(key, before[key], now[key])}
    was = before.get("state")

    def call(service: str, *keys: str, **data: Any) -> Call:
        return Call(f"{domain}.{service}", entity, {key: before[key] for key in keys if key in before} | data)

    if domain in ("script", "scene"):
        return (call("turn_off"),) if now.get("state") == "on" else ()
    if current.members:
        return ()  # Each member is put back by itself.
    if domain == "media_player":
        return tuple(call(*step) for step in _restore_player(before, now, changed, may_sound=may_sound))
    if not changed:
        return ()
    if domain == "climate":
        setpoints = (call("set_temperature", *SETPOINTS),) if changed.keys() & SETPOINTS else ()
        return (*setpoints, *((call("set_hvac_mode", hvac_mode=was),) if "state" in changed else ()))
    if domain == "cover":
        if before.get("current_position") and current.can("set_cover_position"):
            return (call("set_cover_position", position=before["current_position"]),)
        return (call("close_cover" if was == "closed" else "open_cover"),)
    if domain == "light":
        if was != "on":
            return (call(f"turn_{was}", transition=FADE_S),)
        recoloured = any("color" in key for key in changed)
        if recoloured and before.get("color_mode") == "white":
            return (call("turn_on", white=before.get("brightness", 255), transition=FADE_S),)
        colours = [key for key in COLOURS.values() if key in before and recoloured]
        return (call("turn_on", "brightness", *colours[:1], transition=FADE_S),)
    swing = (call("oscillate", "oscillating"),) if "oscillating" in changed else ()
    speed = ("preset_mode" if "preset_mode" in before else "percentage",) if was == "on" else ()
    return (*swing, call(f"turn_{was}", *speed))


def switched_on_again(before: Settings, target: Settings, current: Device) -> tuple[Call, ...]:
    """For a player that was on and silent, and that a response has switched off. Some begin to play as they wake."""
    off = _STATES["media_player.turn_off"]
    if not (
        target.get("state") == off and current.settings["state"] in off and before["state"] in ("paused", "idle", "on")
    ):
        return ()
    services = ("turn_on", "media_pause") if before["state"] == "paused" else ("turn_on",)
    return tuple(Call(f"media_player.{service}", current.entity) for service in services)


def _restore_player(before: Settings, now: Settings, changed: Settings, *, may_sound: bool) -> list[tuple[str, ...]]:
    was, playing = before["state"], now["state"] == "playing"
    steps: list[tuple[str, ...]] = []
    if was in ("off", "standby") and now["state"] not in ("off", "standby"):
        volume = [("volume_set", "volume_level")] if "volume_level" in changed else []
        return [*[("media_stop",)] * playing, *volume, ("turn_off",)]
    if playing and was != "playing":
        steps.append(("media_pause" if was == "paused" else "media_stop",))
    if "source" in changed and may_sound:
        steps.append(("select_source", "source"))
    if "volume_level" in changed and (may_sound or not playing or was != "playing"):
        steps.append(("volume_set", "volume_level"))
    if was == "playing" and not playing and may_sound:
        steps += [("turn_on",), ("media_play",)] if now["state"] in ("off", "standby") else [("media_play",)]
    return steps


def _close(key: str, one: Any, other: Any, step: float = 0.0) -> bool:
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return all(_close(key, a, b) for a, b in zip(one, other, strict=False))
    first, second = number(one), number(other)
    if first is None or second is None:
        return bool(one == other)
    return abs(first - second) <= max(_TOLERANCE.get(key, 0), step if key == "percentage" else 0)
