"""What can happen to a resident's core. Times are Unix seconds."""

from datetime import tzinfo
from typing import Any

from msgspec import Struct

from insension_hub.messages.journal import Entry
from insension_hub.messages.phrases import Phrase
from insension_hub.messages.words import AlertAnswer, AlertKind, CommandAnswer

LAST_VOLUME = "last_volume_level"
"""Among the attributes of a speaker that is off, from Home Assistant's history."""


class Event(Struct, frozen=True):
    """On its own, an event says only that time has passed."""


class Signals(Event, frozen=True):
    """One source's view of the resident. `inputs` and `values` hold its features and joint coordinates."""

    source: str
    signs: tuple[str, ...] = ()
    strengths: list[float] = []
    inputs: tuple[str, ...] = ()
    values: list[float] = []
    listed: bool = False
    """The signs came as a list, which denies those that this source listed before."""
    version: str = ""
    hold: float | None = None
    """Replayed history says how long its signs went on unchanged."""


class Sighting(Event, frozen=True):
    """Who and what a source sees in the room. None means that it did not look."""

    source: str
    people: dict[str, float] | None = None
    objects: dict[str, float] | None = None


class Health(Event, frozen=True):
    """What a source says is wrong with it or with its view."""

    source: str
    advice: tuple[Phrase, ...]
    failed: bool = False
    """It can give nothing, for the reason that its advice gives first."""


class RoomMessage(Event, frozen=True):
    """A message on a topic that the rules name: a sensor, a bridge's health, or Frigate."""

    topic: str
    payload: Any
    retained: bool = False


class EntityState(Event, frozen=True):
    entity: str
    state: str
    attributes: dict[str, Any] = {}
    age: float = 0.0
    """Seconds since the device last reported."""
    resync: bool = False
    """Read after a gap, so a difference is no proof that someone has just changed it."""


class AlertAnswered(Event, frozen=True):
    alert: str
    answer: AlertAnswer
    by: str = ""
    was: str = ""
    """The carer's answer to "what was it?"."""
    kind: AlertKind | None = None
    """The kind that the carer was shown, where that is known."""


class CommandAnswered(Event, frozen=True):
    command: str
    answer: CommandAnswer
    by: str = ""


class Pause(Event, frozen=True):
    seconds: float
    by: str = ""


class SetSituation(Event, frozen=True):
    name: str
    seconds: float
    by: str = ""


class TestAlert(Event, frozen=True):
    carer: str
    by: str = ""


class OnShift(Event, frozen=True):
    """A carer is on duty for this long from now, whatever the rota says."""

    carer: str
    seconds: float
    by: str = ""


class Shift(Struct, frozen=True):
    start: float
    end: float
    title: str = ""


class RotaRead(Event, frozen=True):
    """The coming week of a calendar or schedule."""

    entity: str
    shifts: tuple[Shift, ...]


class Journalled(Event, frozen=True):
    """Something that a person did outside the core, like editing the rules."""

    entry: Entry


class Recalled(Event, frozen=True):
    """All that held in the room, as the diary has it."""

    holding: dict[str, float | str]


class CallFailed(Event, frozen=True):
    command: str
    reason: Phrase


class PushResult(Event, frozen=True):
    alert: str
    carer: str
    loud: bool = False
    failure: Phrase | None = None
    is_the_phones: bool = True
    """The failure is this phone's own, so another may do better."""


class SaveHistory(Event, frozen=True):
    """The frames of the minute under way are wanted now."""


class Resumed(Event, frozen=True):
    """The hub has started again. It last ran at `stopped_at`, in steady time."""

    stopped_at: float


class Trouble(Event, frozen=True):
    """A fault that a driver noticed, or its end if there is no message."""

    cause: str
    message: Phrase | None
    after: float = 0.0
    """How long it must last before a carer is told."""
    once: bool = False
    """It is an incident, which is told once and has no end."""


class SaidToBeOut(Event, frozen=True):
    """A carer has answered so for several residents who went out of sight together."""

    by: str = ""


class Locale(Event, frozen=True):
    """How the core's steady time maps to the clock on the wall, and the home's units and language."""

    offset: float = 0.0
    zone: tzinfo | None = None
    fahrenheit: bool | None = None
    language: str = "en"
