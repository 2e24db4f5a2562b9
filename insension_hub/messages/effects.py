"""What a core asks its driver to do."""

from typing import Any

from msgspec import Struct

from insension_hub.messages.words import AlertAnswer, AlertKind

PREFIX = "insension"


class Effect(Struct, frozen=True, tag=True):
    pass


class Publish(Effect, frozen=True):
    """An MQTT message. A text payload goes out as it is, anything else as JSON."""

    topic: str
    payload: Any
    retain: bool = False
    starts: bool = False
    """It starts a response, so it is dropped if it cannot go out at once."""


class Call(Struct, frozen=True):
    action: str
    entity: str
    data: dict[str, Any] = {}


class Act(Effect, frozen=True):
    """Home Assistant actions, in order. The core repeats an undo until it sees the result."""

    command: str
    calls: tuple[Call, ...]
    starts: bool = False


class Push(Effect, frozen=True):
    """Tell one carer. `action` is their notify action or script; empty means Home Assistant's own notifications."""

    alert: str
    carer: str
    action: str
    kind: AlertKind
    title: str
    message: str
    answers: tuple[AlertAnswer, ...]
    loud: bool = False
    """It must sound on a silenced phone."""
    raised_at: float = 0.0
    showing: int = 0
    """How often it was taken off this phone before. A clear that comes late must not take a newer push with it."""


class Clear(Effect, frozen=True):
    """Take an alert off one carer's phone."""

    alert: str
    action: str
    showing: int = 0


class Case(Effect, frozen=True):
    """What was tried in which circumstances, and how it went. It replaces any earlier case with its id."""

    id: str
    at: float
    response: str
    """The response's lasting key, a carer's own word for the cause, or empty for an untreated episode."""
    context: dict[str, float | str]
    calm: bool
    weight: float = 1.0
    setting: float | None = None


class Minute(Effect, frozen=True):
    """One minute of the diary, in wall time."""

    start: int
    seconds: dict[str, float]
    """Spent in each state."""
    signs: tuple[str, ...]
    room: dict[str, float | str]
    doubt: float = 0.0
    """How much a label for the moment `doubt_at` would teach, from 0 to 1."""
    doubt_at: float = 0.0
    woke: bool = False


class Warn(Effect, frozen=True):
    text: str


Outgoing = Publish | Act | Push | Clear
