"""All that the stages may look at during one turn."""

from dataclasses import dataclass

from insension_hub.care.switchboard import Switchboard
from insension_hub.messages.events import Event
from insension_hub.messages.turn import Turn
from insension_hub.messages.words import AlertAnswer, AlertKind, CommandAnswer
from insension_hub.recognition.assessment import Assessment
from insension_hub.room.holds import Devices
from insension_hub.room.surroundings import Surroundings
from insension_hub.rules.parts import Timing
from insension_hub.rules.resident import Rules

SETTLE_S = 60.0
DISTRESS, REQUEST, NOT_SEEN = "distress", "request", "not_seen"
"""What an alert can be about, besides the cause of a fault."""


@dataclass(frozen=True, slots=True)
class Answer:
    """A carer's answer, with the alert that it is for."""

    alert: str
    subject: str
    occasion: int
    kind: AlertKind
    offer: str | None
    says: AlertAnswer
    by: str
    was: str
    counts: bool
    """False for a second tap, a late one, or one that was meant for a milder push."""

    @property
    def closes(self) -> bool:
        return self.says not in ("on_my_way", "approve")

    def is_for(self, subject: str, occasion: int) -> bool:
        return self.counts and (self.subject, self.occasion) == (subject, occasion)


@dataclass(frozen=True, slots=True)
class Ruling:
    """A carer's word on a response, with the response's lasting key."""

    command: str
    key: str
    says: CommandAnswer
    by: str


@dataclass(frozen=True, slots=True)
class Scene:
    turn: Turn
    event: Event
    rules: Rules
    timing: Timing
    room: Surroundings
    switchboard: Switchboard
    assessment: Assessment
    watched_since: float | None
    """None while she is paused, or in a situation in which she is not watched."""
    answer: Answer | None
    ruling: Ruling | None

    @property
    def now(self) -> float:
        return self.turn.now

    @property
    def devices(self) -> Devices:
        return self.room.room.devices

    @property
    def is_settled(self) -> bool:
        """Whether she has been watched long enough for cameras to have started and found her."""
        return self.watched_since is not None and self.turn.is_past(self.watched_since + SETTLE_S)
