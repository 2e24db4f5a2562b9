"""What the hub may do for a resident, and what it refuses to be asked."""

import re
from hashlib import sha256
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote, urlencode

from pydantic import Field, model_validator

from insension_hub.messages.effects import Call
from insension_hub.messages.phrases import phrase, phrase_of
from insension_hub.messages.wire import MAX_BYTES, decode, encode
from insension_hub.messages.words import MINUTE, number, word
from insension_hub.rules.conditions import Condition
from insension_hub.rules.values import (
    AnyCase,
    Celsius,
    Duration,
    EntityId,
    Fraction,
    Hours,
    MistakeError,
    OneOrMore,
    Part,
    Period,
    QuietHours,
    Text,
    Topic,
    Word,
    celsius,
    fraction,
    suggest,
)

Autonomy = Annotated[Literal["observe", "suggest", "act"], AnyCase]
Kind = Literal["sound", "heat", "light", "other"]

FADE_S = 2
SETPOINTS = ("temperature", "target_temp_low", "target_temp_high")
_SWITCH = ("turn_on", "turn_off")
SOUNDING = ("play_media", "media_play", "turn_on", "select_source")
ACTIONS = {
    "light": _SWITCH,
    "switch": _SWITCH,
    "input_boolean": _SWITCH,
    "fan": (*_SWITCH, "set_percentage", "set_preset_mode", "oscillate"),
    "cover": ("open_cover", "close_cover", "set_cover_position"),
    "climate": (*_SWITCH, "set_temperature", "set_hvac_mode"),
    "media_player": (*SOUNDING, "turn_off", "media_pause", "media_stop", "volume_set"),
    "scene": ("turn_on",),
    "script": ("turn_on",),
}
"""The actions whose result the hub can confirm and undo."""

_NEEDED = {
    "volume_set": ("volume_level",),
    "play_media": ("media_content_id", "media"),
    "set_percentage": ("percentage",),
    "set_cover_position": ("position",),
    "set_hvac_mode": ("hvac_mode",),
    "set_temperature": SETPOINTS,
}
_HIGHEST = {"brightness_pct": 100, "brightness": 255, "percentage": 100, "position": 100}
_TARGETS = ("entity_id", "device_id", "area_id", "floor_id", "label_id", "target")
_HARMLESS_BY_A_BED = {"light", "lights", "lamp", "fan", "speaker", "music", "blind", "blinds", "curtain", "time"}


def moves_or_locks(name: str) -> bool:
    """Whether an entity, action or topic reads like a lock, a bed or a hoist."""
    if name.startswith(("light.", "media_player.", "fan.", "climate.")):
        return False
    words = set(re.findall("[a-z]+", name.lower()))
    return bool(words & {"lock", "unlock", "hoist"}) or ("bed" in words and not words & _HARMLESS_BY_A_BED)


def refuse_dangerous(name: str | None, key: str) -> None:
    if name and moves_or_locks(name):
        raise MistakeError(
            phrase(
                "{name} looks like a lock, bed or hoist, which the hub never drives. "
                "Use `ask_carer`, or rename the device if it is something else",
                name=name,
            ),
            key,
        )


class Limits(Part):
    volume: Fraction = 0.5
    temperature: tuple[Celsius, Celsius] = (17.0, 24.0)
    quiet_hours: QuietHours = Hours(21 * 60, 7 * 60)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not 5 <= self.temperature[0] < self.temperature[1] <= 35:
            raise MistakeError(
                phrase("should be a low and a high between 5 and 35 °C, like [17 C, 24 C]"), "temperature"
            )
        return self


class Response(Part):
    helps_with: Annotated[tuple[Word, ...], OneOrMore] = ("displeasure",)
    likely_when: Condition = ()
    only_when: Condition = ()
    autonomy: Autonomy | None = None
    stated_kind: Annotated[Kind, AnyCase] | None = Field(None, alias="kind")
    action: EntityId | None = None
    entity: EntityId | None = None
    data: dict[str, Any] = Field(default_factory=dict)
    only_dims: bool = False
    """It leaves alone a light that is off, or already darker."""
    say: Text | None = None
    voice: EntityId | None = None
    undo_script: EntityId | None = None
    topic: Topic | None = None
    payload: Any = None
    undo_payload: Any = None
    confirmed_by: Condition = ()
    ask_carer: Text | None = None
    judge_after: Period | None = None
    lasts: Period = 10 * MINUTE
    cool_down: Duration = 5 * MINUTE
    runs_per_day: int = Field(12, ge=1, le=1000)

    @property
    def call(self) -> Call | None:
        """The action as Home Assistant takes it, with temperatures in °C and lights fading."""
        if self.action is None:
            return None
        if self.action.startswith("script.") and self.action != "script.turn_on":
            return Call("script.turn_on", self.action, {"variables": self.data} if self.data else {})
        data = dict(self.data)
        if self.say:
            speech = f"media-source://tts/{self.voice}?{urlencode({'message': self.say}, quote_via=quote)}"
            data |= {"media_content_id": speech, "media_content_type": "music"}
        if self.action.startswith("light."):
            data.setdefault("transition", FADE_S)
        if self.action.startswith("climate."):
            data |= {key: celsius(data[key]) for key in SETPOINTS if key in data}
        if "volume_level" in data:
            data["volume_level"] = fraction(data["volume_level"])
        data |= {
            key: _level(key, data[key]) for key in _HIGHEST if key in data and not self.action.startswith("script.")
        }
        return Call(self.action, self.entity or "", data)

    @property
    def device(self) -> str | None:
        return self.entity or self.topic or self.action

    @property
    def kind(self) -> Kind:
        return self._evident_kind() or self.stated_kind or "other"

    @property
    def fingerprint(self) -> str:
        """What it does, whatever it is called. It is hashed, since an address may hold a key."""
        does = [
            self.device,
            self.action,
            sorted(self.data.items()),
            self.payload,
            self.ask_carer,
            *filter(None, [self.say]),
        ]
        return sha256(encode(does)).hexdigest()

    def check_limits(self, limits: Limits, *path: str) -> None:
        low, high = limits.temperature
        data = self.call.data if self.call else {}
        for key in SETPOINTS:
            if str(self.action).startswith("climate.") and not low <= data.get(key, low) <= high:
                text = phrase(
                    "{data} °C is outside the limits of {low} to {high} °C. Change it, or `limits`",
                    data=data[key],
                    low=low,
                    high=high,
                )
                raise MistakeError(text, *path, "data", key)
        if data.get("volume_level", 0) > limits.volume:
            text = phrase("is above the volume limit of {volume}. Lower it, or change `limits`", volume=limits.volume)
            raise MistakeError(text, *path, "data", "volume_level")

    def _evident_kind(self) -> Kind | None:
        domain, _, service = (self.action or "").partition(".")
        if domain == "light":
            return "light"
        if domain == "media_player" and service in SOUNDING:
            return "sound"
        if domain == "climate" and service != "turn_off":
            return None if self.data.get("hvac_mode") in ("cool", "off", "fan_only", "dry") else "heat"
        heater = re.search("heater|heating|radiator", self.entity or "")
        return "heat" if heater and service == "turn_on" and domain != "script" else None

    @model_validator(mode="after")
    def _does_one_safe_thing(self) -> Self:
        if sum(way is not None for way in (self.action, self.topic, self.ask_carer)) != 1:
            raise ValueError(phrase("needs exactly one of `action`, `topic` and `ask_carer`"))
        for key in ("action", "entity", "topic", "undo_script"):
            refuse_dangerous(getattr(self, key), key)
        ways = {"action": ("entity", "data", "undo_script"), "topic": ("payload", "undo_payload", "confirmed_by")}
        for way, keys in ways.items():
            if getattr(self, way) is None and (stray := [key for key in keys if key in self.model_fields_set]):
                raise MistakeError(phrase("goes only with `{way}`. Remove it", way=way), stray[0])
        for key in ("data", "payload", "undo_payload"):
            _refuse_flashing(getattr(self, key), key, light=self.kind == "light")
        self._check_manner()
        if self.action:
            self._check_action()
        elif self.topic:
            self._check_topic(self.topic)
        if self.stated_kind not in (None, self.kind):
            raise MistakeError(phrase("this action is of the kind `{kind}`. Remove `kind`", kind=self.kind), "kind")
        return self

    def _check_manner(self) -> None:
        if self.only_dims and (
            self.action != "light.turn_on" or {"brightness", "brightness_pct"}.isdisjoint(self.data)
        ):
            raise MistakeError(phrase("dimming needs a light and its brightness"), "data")
        speaks = self.action == "media_player.play_media" and str(self.voice).startswith("tts.")
        if (self.say or self.voice) and not (self.say and speaks):
            raise MistakeError(
                phrase("speaking needs the words, a voice like tts.piper, and a speaker to play on"), "say"
            )

    def _check_action(self) -> None:
        try:
            call = self.call
        except ValueError as error:
            raise MistakeError(phrase_of(error), "data") from None
        assert call is not None
        domain, service = call.action.split(".")
        if domain not in ACTIONS:
            raise MistakeError(
                phrase("the hub does not drive `{domain}`. {hint}", domain=domain, hint=suggest(domain, ACTIONS)),
                "action",
            )
        if service not in ACTIONS[domain]:
            raise MistakeError(
                phrase("the hub could not undo this. {hint}", hint=suggest(service, ACTIONS[domain])), "action"
            )
        if not call.entity.startswith(domain + ".") or self.entity not in (None, call.entity):
            raise MistakeError(
                phrase("{action} needs one entity like {domain}.bedroom", action=self.action, domain=domain), "entity"
            )
        if targets := [key for key in self.data if key in _TARGETS]:
            raise MistakeError(phrase("name the one device under `entity`, not in `data`"), "data", targets[0])
        if (needed := _NEEDED.get(service)) and call.data.keys().isdisjoint(needed):
            raise MistakeError(
                phrase("{action} needs `{needed}` in `data`", action=self.action, needed=needed[0]), "action"
            )
        if domain == "script" and self.kind == "heat" and not self.undo_script:
            raise MistakeError(phrase("heat must be able to end. Add `undo_script`"), "kind")

    def _check_topic(self, topic: str) -> None:
        if self.stated_kind is None:
            raise MistakeError(phrase("needs `kind` (sound, heat, light or other), so that the limits apply"), "topic")
        if self.payload is None:
            raise MistakeError(phrase("needs the `payload` to send to {topic}", topic=topic), "topic")
        if self.kind == "heat" and self.undo_payload is None:
            raise MistakeError(phrase("heat must be able to end. Add `undo_payload`"), "topic")


def _level(key: str, written: Any) -> float:
    level = number(str(written).removesuffix("%" if _HIGHEST[key] == 100 else ""))
    if level is None or not 0 <= level <= _HIGHEST[key]:
        raise ValueError(phrase("`{key}` should be a number from 0 to {highest}", key=key, highest=_HIGHEST[key]))
    return int(level) if level.is_integer() else level


def _refuse_flashing(data: Any, *path: str, light: bool) -> None:
    if isinstance(data, str):
        data = decode(data.encode(errors="replace")[:MAX_BYTES])
    for key, value in data.items() if isinstance(data, dict) else ():
        if word(key) in ("flash", "effect", "strobe"):
            raise MistakeError(phrase("flashing and effects can cause seizures. Remove it"), *path, key)
        if light and word(key) == "transition" and not 1 <= (number(value) or 0) <= 60:
            raise MistakeError(phrase("lights must fade. Give 1 to 60 seconds, or remove it"), *path, key)
