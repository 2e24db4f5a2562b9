"""Why a response may not start, or may not go on. In a shared room, everyone's limits hold."""

from dataclasses import dataclass, field

from insension_hub.care.scene import Scene
from insension_hub.messages.effects import Call
from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.messages.words import DAY, word
from insension_hub.room import abilities, devices
from insension_hub.room.holds import Grip
from insension_hub.rules.resident import Rules
from insension_hub.rules.responses import Limits, Response

LEFT_TO_WORK_S = 60.0
"""For this long, no other resident's response takes a device from the one that holds it."""


@dataclass(slots=True)
class Record:
    """What is known of a response under any of its names."""

    name: str
    fingerprint: str
    device: str | None
    starts: list[float] = field(default_factory=list)
    ended: float | None = None
    held_until: float | None = None
    never: str | None = None
    """The command to which a carer answered `never`."""


def lasting_keys(rules: Rules, records: dict[str, Record]) -> dict[str, str]:
    """Each response's key among the records, which it keeps when it is renamed or adjusted."""
    keys: dict[str, str] = {}
    for likeness in (("name", "fingerprint"), ("fingerprint",), ("name",), ("device",)):
        for name, response in rules.responses.items():
            mine = Record(word(name), response.fingerprint, response.device)
            alike = (
                key
                for key, record in records.items()
                if key not in keys.values()
                and all(getattr(mine, part) and getattr(record, part) == getattr(mine, part) for part in likeness)
            )
            if name not in keys and (key := next(alike, None)):
                keys[name] = key
    new = [name for name in rules.responses if name not in keys]
    keys |= {name: f"{word(name)}#{number}" for number, name in enumerate(new, len(records))}
    return {name: keys[name] for name in rules.responses}


def refusal(scene: Scene, response: Response, key: str, records: dict[str, Record]) -> Phrase | None:
    """Why a response may not start now, if it may not."""
    record, now = records[key], scene.now
    held = (other.held_until or now for other in records.values() if other is record or _shares(other, record))
    if record.never:
        return phrase("a carer said never")
    if (response.autonomy or scene.rules.autonomy) == "observe":
        return phrase("the hub only observes")
    if scene.watched_since is None:
        return phrase("watching is paused or off")
    if now < max(held):
        return phrase("it was stopped a short while ago, by a carer or by protest")
    if record.ended is not None and now < record.ended + response.cool_down:
        return phrase("it has only just run")
    if sum(now - at < DAY for at in record.starts) >= response.runs_per_day:
        return phrase("it has run enough today")
    if not scene.room.holds(response.only_when, fresh=True):
        return phrase("its condition does not hold")
    if scene.assessment.communication == "protest" and not response.ask_carer:
        return phrase("there is protest")
    return broken_limit(scene, response.kind) or _device_refusal(scene, response)


def broken_limit(scene: Scene, kind: str) -> Phrase | None:
    if kind == "sound" and is_quiet_hours(scene):
        return phrase("it is quiet hours")
    if kind == "heat" and not has_temperature(scene):
        return phrase("there is no fresh temperature reading")
    if kind == "heat" and float(scene.room.readings["temperature"].value) > room_limits(scene).temperature[1]:
        return phrase("the room is over its temperature limit")
    return None


def is_quiet_hours(scene: Scene) -> bool:
    everyones = (rules.limits.quiet_hours for rules in scene.room.room.residents.values())
    return any(hours is not None and hours.contains(scene.room.minute_of_day) for hours in everyones)


def room_limits(scene: Scene) -> Limits:
    """The lowest volume and warmth that anyone in the room may have."""
    own, everyones = scene.rules.limits, [rules.limits for rules in scene.room.room.residents.values()]
    warmest = min(each.temperature[1] for each in everyones)
    lowest = {
        "volume": min(each.volume for each in everyones),
        "temperature": (min(own.temperature[0], warmest), warmest),
    }
    return own.model_copy(update=lowest) if len(everyones) > 1 else own


def has_temperature(scene: Scene) -> bool:
    reading = scene.room.readings.get("temperature")
    return reading is not None and reading.fresh


def _shares(one: Record, other: Record) -> bool:
    return one.device is not None and one.device == other.device


def _device_refusal(scene: Scene, response: Response) -> Phrase | None:
    call, known = response.call, scene.devices
    if call is None and response.topic is None:
        return None
    names = [call.entity, *known.members(call.entity)] if call else [str(response.topic)]
    by_hand = [known.changed_by_hand_at[name] for name in names if name in known.changed_by_hand_at]
    if by_hand and scene.now < max(by_hand) + scene.timing.leave_alone:
        return phrase("its device was changed by hand, and is being left alone")
    for hold in filter(None, map(known.top, names)):
        hers, young = hold.resident == scene.turn.resident, scene.now < hold.since + LEFT_TO_WORK_S
        if hers or young or hold.grip is not Grip.DRIVING or response.undo_script:
            return phrase("its device is busy")
    if call is None:
        return None
    return _unfit(scene, call, names) or (_would_brighten(scene, call, names) if response.only_dims else None)


def _would_brighten(scene: Scene, call: Call, names: list[str]) -> Phrase | None:
    lamps = [scene.devices.states[name].settings for name in names]
    if any(lamp["state"] != "on" for lamp in lamps):
        return phrase("the light is off")
    if any(lamp.get("brightness", 255) < devices.target((call,))["brightness"] for lamp in lamps):
        return phrase("the light is darker than that already")
    return None


def why_never(scene: Scene, response: Response) -> Phrase | None:
    call = response.call
    return abilities.why_never_among(call, scene.devices.states.get) if call else None


def _unfit(scene: Scene, call: Call, names: list[str]) -> Phrase | None:
    states = scene.devices.states
    if not all(name in states and states[name].available for name in names):
        return phrase("its device is unavailable")
    current = states[call.entity]
    members = [states[name] for name in names[1:]]
    if why := abilities.why_never(call, current, members) or abilities.why_not_now(call, current):
        return why
    wanted = devices.target(devices.plan(call, current, room_limits(scene), scene.turn.locale.fahrenheit))
    # Only what can be read back can be known to be so already.
    asked, shown = call.data.keys() - {"transition"}, wanted.keys() - {"state"}
    readable = len(asked) <= len(shown) and "play_media" not in call.action
    if wanted and readable and wanted.keys() <= current.settings.keys() and devices.meets(current, wanted):
        return phrase("its device is like that already")
    return None
