"""What happened, as typed entries. They hold facts and no finished sentences.

Each tag is stored, so it never changes. Every change that must survive a crash comes with an entry.
"""

from typing import Literal

from insension_hub.messages.effects import Effect
from insension_hub.messages.phrases import Phrase
from insension_hub.messages.words import AlertAnswer, AlertKind, CommandAnswer

EpisodeEnding = Literal["calm", "out_of_sight"]
AlertEnding = Literal["answered", "passed", "superseded"]
ResponseEnding = Literal["undone", "failed", "taken_over", "ended"]
StretchKind = Literal["pause", "situation", "unwatched", "away", "hub_off"]
"""`unwatched` is a situation in which she is not watched, and `away` is a carer's "she is out"."""


class Entry(Effect, frozen=True, kw_only=True, omit_defaults=True):
    by: str = ""
    """The person who did it. Empty for the hub."""
    episode: int | None = None


class EpisodeOpened(Entry, frozen=True, tag="episode_opened"):
    signs: tuple[str, ...] = ()
    """What she showed."""
    grounds: tuple[str, ...] = ()
    """What a model went by, which may include what she did not show."""


class EpisodeEnded(Entry, frozen=True, tag="episode_ended"):
    lasted: float
    """Until her distress was last seen."""
    how: EpisodeEnding = "calm"
    signs: tuple[str, ...] = ()


class AlertCalled(Entry, frozen=True, tag="alert_called"):
    """An alert was raised, or went up its ladder. Whether anyone was reached is in `PushLeft`."""

    alert: str
    kind: AlertKind
    to: tuple[str, ...] = ()
    loud: bool = False
    only_recorded: bool = False
    about: Phrase | None = None
    """What broke, for a fault."""
    signs: tuple[str, ...] = ()


class PushLeft(Entry, frozen=True, tag="push_left"):
    """Home Assistant took it. Only an answer shows that it arrived."""

    alert: str
    carer: str
    loud: bool = False


class PushFailed(Entry, frozen=True, tag="push_failed"):
    alert: str
    carer: str
    why: Phrase
    loud: bool = False


class Answered(Entry, frozen=True, tag="answered"):
    alert: str
    answer: AlertAnswer
    after: float
    """Seconds since the alert was raised."""
    counted: bool = True
    """False for one that came too late, or was meant for a milder push."""


class AlertClosed(Entry, frozen=True, tag="alert_closed"):
    alert: str
    how: AlertEnding


class CauseNamed(Entry, frozen=True, tag="cause_named"):
    """A carer's answer to "what was it?"."""

    alert: str
    was: str


class ResponseStarted(Entry, frozen=True, tag="response_started"):
    command: str
    response: str
    because: Phrase | None = None


class ResponseConfirmed(Entry, frozen=True, tag="response_confirmed"):
    command: str


class ResponseStopping(Entry, frozen=True, tag="response_stopping"):
    command: str
    because: Phrase
    failed: bool = False


class ResponseEnded(Entry, frozen=True, tag="response_ended"):
    command: str
    how: ResponseEnding


class ResponseRefused(Entry, frozen=True, tag="response_refused"):
    """A carer approved it, and it could not run."""

    response: str
    because: Phrase


class Verdict(Entry, frozen=True, tag="verdict"):
    command: str
    answer: CommandAnswer


class ChangedByHand(Entry, frozen=True, tag="changed_by_hand"):
    entity: str


class StretchBegan(Entry, frozen=True, tag="stretch_began"):
    kind: StretchKind
    name: str = ""


class StretchEnded(Entry, frozen=True, tag="stretch_ended"):
    kind: StretchKind
    lasted: float
    name: str = ""


class LabelKept(Entry, frozen=True, tag="label_kept"):
    label: str
    """Its id, or the name of the file that was taught."""
    word: str = ""
    origin: str = "carer"
    start: float = 0.0
    end: float = 0.0


class LabelRetracted(Entry, frozen=True, tag="label_retracted"):
    label: str


class Noted(Entry, frozen=True, tag="noted"):
    """A diary entry. It replaces any earlier one with its id."""

    id: str
    note: str
    start: float
    end: float
    text: str = ""
    removed: bool = False


class RulesEdited(Entry, frozen=True, tag="rules_edited"):
    section: str


class ShiftTaken(Entry, frozen=True, tag="shift_taken"):
    carer: str
    seconds: float


class LookedAt(Entry, frozen=True, tag="looked_at"):
    """A manager saw a camera's live picture."""

    camera: str


class Exported(Entry, frozen=True, tag="exported"):
    pass


class TestAsked(Entry, frozen=True, tag="test_asked"):
    carer: str


AnyEntry = (
    EpisodeOpened
    | EpisodeEnded
    | AlertCalled
    | PushLeft
    | PushFailed
    | Answered
    | AlertClosed
    | CauseNamed
    | ResponseStarted
    | ResponseConfirmed
    | ResponseStopping
    | ResponseEnded
    | ResponseRefused
    | Verdict
    | ChangedByHand
    | StretchBegan
    | StretchEnded
    | LabelKept
    | LabelRetracted
    | Noted
    | RulesEdited
    | ShiftTaken
    | LookedAt
    | Exported
    | TestAsked
)
