"""Home Assistant's devices during a replay. They obey, unless the recording has them unavailable.

This follows what Home Assistant's actions do. It shares nothing with the code that checks whether a device obeyed.
"""

from typing import Any

from insension_hub.messages.effects import Call
from insension_hub.messages.events import EntityState
from insension_hub.rules.resident import Rules

Attributes = dict[str, Any]
Outcome = tuple[str, Attributes]

_AT_REST = {"media_player": "idle", "cover": "closed", "climate": "heat", "scene": "unknown"}
_OPPOSITE = {
    "turn_off": "on",
    "close_cover": "open",
    "media_pause": "playing",
    "media_stop": "playing",
    "set_hvac_mode": "off",
    "climate.turn_on": "off",
    "climate.turn_off": "heat",
}
_COLOURS = {
    "color_temp_kelvin": "color_temp",
    **{f"{mode}_color": mode for mode in ("hs", "xy", "rgb", "rgbw", "rgbww")},
}
_PLAYER = {
    "play_media": "playing",
    "media_play": "playing",
    "media_pause": "paused",
    "media_stop": "idle",
    "turn_off": "off",
}


class SimulatedDevices:
    def __init__(self) -> None:
        self.states: dict[str, EntityState] = {}
        self._runs = 0

    def assume(self, rules: Rules) -> list[EntityState]:
        """A starting state for each device not yet known, such that its first response has something to change."""
        assumed = []
        for response in rules.responses.values():
            if (call := response.call) and call.entity not in self.states:
                domain, service = call.action.split(".")
                state = _OPPOSITE.get(call.action) or _OPPOSITE.get(service) or _AT_REST.get(domain, "off")
                setpoints = [key for key in call.data if "temp" in key] or ["temperature"]
                at_rest = {"climate": dict.fromkeys(setpoints, rules.limits.temperature[0]), "scene": {"entity_id": []}}
                attributes: Any = at_rest.get(domain, {})
                self.states[call.entity] = EntityState(call.entity, state, attributes, resync=True)
                assumed.append(self.states[call.entity])
        return assumed

    def obey(self, call: Call, groups: tuple[str, ...] = ()) -> list[EntityState]:
        old = self.states.get(call.entity)
        if old is None or old.state == "unavailable":
            return []
        self._runs += 1
        domain, service = call.action.split(".")
        if domain == "scene":
            state, changes = str(self._runs), {}
        elif call.action == "script.turn_on":
            state, changes = old.state, {"last_triggered": self._runs}
        else:
            state, changes = _DOMAINS.get(domain, _switch)(service, call.data, old)
        self.states[call.entity] = EntityState(call.entity, state, old.attributes | changes)
        members = () if domain == "scene" or call.entity in groups else old.attributes.get("entity_id") or ()
        passed_on = (self.obey(Call(call.action, member, call.data), (*groups, call.entity)) for member in members)
        return [*(state for each in passed_on for state in each), self.states[call.entity]]


def _given(data: Attributes, *keys: str) -> Attributes:
    return {key: data[key] for key in keys if key in data}


def _switch(service: str, data: Attributes, old: EntityState) -> Outcome:
    return service.removeprefix("turn_"), {}


def _light(service: str, data: Attributes, old: EntityState) -> Outcome:
    changes = _given(data, "brightness", *_COLOURS)
    if "brightness_pct" in data:
        changes["brightness"] = round(255 * data["brightness_pct"] / 100)
    if service == "turn_off" or changes.get("brightness") == 0:
        return "off", {}
    mode = next((mode for key, mode in _COLOURS.items() if key in data), None)
    if "white" in data:
        mode, changes = "white", {"brightness": data["white"]}
    return "on", changes | ({"color_mode": mode} if mode else {})


def _fan(service: str, data: Attributes, old: EntityState) -> Outcome:
    if service == "oscillate":
        return old.state, _given(data, "oscillating")
    changes = {"preset_mode": None} if "percentage" in data else {}
    is_off = service == "turn_off" or data.get("percentage") == 0
    return "off" if is_off else "on", changes | _given(data, "percentage", "preset_mode")


def _cover(service: str, data: Attributes, old: EntityState) -> Outcome:
    position = {"open_cover": 100, "close_cover": 0}.get(service, data.get("position"))
    has_position = "current_position" in old.attributes or service == "set_cover_position"
    return "open" if position else "closed", {"current_position": position} if has_position else {}


def _climate(service: str, data: Attributes, old: EntityState) -> Outcome:
    mode = {"turn_on": "heat", "turn_off": "off"}.get(service) or data.get("hvac_mode", old.state)
    return mode, _given(data, "temperature", "target_temp_low", "target_temp_high")


def _player(service: str, data: Attributes, old: EntityState) -> Outcome:
    woken = "on" if service == "turn_on" and old.state in ("off", "standby") else old.state
    return _PLAYER.get(service, woken), _given(data, "volume_level", "source")


_DOMAINS = {"light": _light, "fan": _fan, "cover": _cover, "climate": _climate, "media_player": _player}
