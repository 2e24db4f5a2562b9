"""A frozen look at one resident, for the page and the daemon. Times are on the wall clock."""

from typing import Generic, TypeVar

from msgspec import Struct

from insension_hub.messages.phrases import Phrase
from insension_hub.messages.words import AlertKind, AlertStatus, Communication, State

RulesT = TypeVar("RulesT")


class StateView(Struct, frozen=True):
    """It is also the `state` message."""

    state: State = "not_seen"
    confidence: float = 0.0
    valence: float | None = None
    arousal: float | None = None
    communication: Communication | None = None
    label: str | None = None
    situation: str | None = None
    because: tuple[str, ...] = ()
    unobserved: tuple[str, ...] = ()


class AlertView(Struct, frozen=True):
    id: str
    kind: AlertKind
    status: AlertStatus
    message: Phrase
    raised_at: float
    because: tuple[str, ...] = ()
    instruction: str | None = None
    offer: str | None = None
    found_before: str | None = None
    answered_by: str = ""
    is_test: bool = False


class RunView(Struct, frozen=True):
    id: str
    response: str
    because: Phrase
    until: float


class ResponseView(Struct, frozen=True):
    forbidden: bool = False
    """A carer said never."""
    calm: int = 0
    tried: int = 0
    """Of its latest trials, `calm` were followed by calm."""
    held_off: Phrase | None = None
    never_runs: Phrase | None = None


class SourceView(Struct, frozen=True):
    expected: bool
    reporting: bool
    silent_for: float
    advice: tuple[Phrase, ...] = ()


class ReadingView(Struct, frozen=True):
    value: float | str
    is_temperature: bool


class RoomView(Struct, frozen=True):
    readings: dict[str, ReadingView] = {}
    named_people: tuple[str, ...] = ()
    others: int = 0
    objects: tuple[str, ...] = ()
    unavailable_devices: tuple[str, ...] = ()


class LearningView(Struct, frozen=True):
    words: dict[str, str] = {}
    """The state under which each finer word stands."""
    taught_signs: tuple[str, ...] = ()
    checked: dict[str, tuple[int, int]] = {}
    """For each word: how many held-out episodes were recognised, and of how many."""
    agreement: tuple[tuple[float, float], ...] = ()
    """For each passport entry: how many labels agree with it, and of how many."""
    untreated: ResponseView = ResponseView()
    likes: tuple[str, ...] = ()
    spellings: tuple[str, ...] = ()


class ResidentView(Struct, Generic[RulesT], frozen=True):
    id: str
    rules: RulesT
    seems: StateView = StateView()
    watched: bool = True
    recent_alerts: tuple[str, ...] = ()
    """Those whose cause can still be named."""
    is_out: bool = False
    has_just_commented: bool = False
    unobserved: tuple[str, ...] = ()
    """At this very moment, where `seems` has had time to settle."""
    armed: tuple[object, ...] = ()
    """The passport's calls for help whose conditions hold now."""
    paused_until: float | None = None
    chosen_situation: tuple[str, float] | None = None
    instruction: str | None = None
    alerts: tuple[AlertView, ...] = ()
    """The open ones, with the one that matters most first."""
    runs: tuple[RunView, ...] = ()
    responses: dict[str, ResponseView] = {}
    strengths: dict[str, float] = {}
    inputs: dict[str, float] = {}
    known_signs: tuple[str, ...] = ()
    live_signs: tuple[str, ...] = ()
    """Those that her own sources can report."""
    unreported_signs: tuple[str, ...] = ()
    """Those in her passport that no source is known to report."""
    sources: dict[str, SourceView] = {}
    faults: dict[str, Phrase] = {}
    room: RoomView = RoomView()
    learning: LearningView = LearningView()
