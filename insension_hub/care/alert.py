"""One alert: its phases, and the one function that says what happens to it next."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from insension_hub.care import ladder
from insension_hub.care.concerns import Concern
from insension_hub.care.scene import Scene
from insension_hub.messages import pushes
from insension_hub.messages.phrases import Phrase, joined, phrase
from insension_hub.messages.words import HOUR, AlertKind, AlertStatus, spoken

_SEVERITY: dict[AlertKind, int] = {"displeasure": 1, "urgent": 2}


class Phase(StrEnum):
    RECORDED = "recorded"
    """The hub only observes, so nobody is told."""
    COVERED = "covered"
    """Another alert tells of it, so it has no push of its own."""
    CALLING = "calling"
    ACKNOWLEDGED = "acknowledged"
    CLOSED = "closed"


class Move(Enum):
    RAISE = auto()
    """A new alert, in place of any old one."""
    CALL = auto()
    """From the foot of the ladder: it is worse, or goes on after an answer."""
    CLIMB = auto()
    TAKE_UP = auto()
    """What it was about has come back, so it goes on from where it stood."""
    CLOSE = auto()


@dataclass(slots=True)
class Alert:
    id: str
    subject: str
    occasion: int
    kind: AlertKind
    raised_at: float
    phase: Phase = Phase.RECORDED
    status: AlertStatus = "raised"
    text: Phrase | None = None
    names: Phrase | None = None
    offer: str | None = None
    because: tuple[str, ...] = ()
    instruction: str | None = None
    found_before: str | None = None
    alarms: int = 0
    called: dict[str, str] = field(default_factory=dict)
    """The carers called so far, and how each is reached."""
    showings: dict[str, int] = field(default_factory=dict)
    cleared: list[str] = field(default_factory=list)
    """The phones that it has been taken off since their last push."""
    unreachable: list[str] = field(default_factory=list)
    rounds: int = 0
    told_at: float | None = None
    next_at: float | None = None
    worsened_at: float | None = None
    answered_at: float | None = None
    answered_by: str = ""
    comes_in_bouts: bool = False
    """It has come back unanswered, so it stays on the phones through her calm spells."""
    calm_since: float | None = None

    @property
    def is_open(self) -> bool:
        return self.phase is not Phase.CLOSED

    def message(self, name: str) -> Phrase:
        offer = self.offer and not self.text and phrase("Shall the hub try “{response}”?", response=spoken(self.offer))
        return joined(filter(None, (pushes.opening(self.kind, self.names or name), self.text, offer or None)))


def is_worse(kind: AlertKind, than: AlertKind) -> bool:
    return _SEVERITY.get(kind, 0) > _SEVERITY.get(than, 0)


def may_tell(scene: Scene, concern: Concern) -> bool:
    return concern.told_when_observing or scene.rules.autonomy != "observe"


def transition(alert: Alert | None, concern: Concern | None, scene: Scene) -> Move | None:
    """`alert` is the latest on a subject, and `concern` is what needs a person on that subject now."""
    if alert is None:
        return Move.RAISE if concern and concern.is_due and not concern.is_dormant else None
    passed = not alert.is_open and alert.answered_at is None
    if concern and (concern.occasion != alert.occasion or passed):
        if move := _on_a_new_occasion(alert, concern, scene):
            return move
        concern = None
    return _while_it_lasts(alert, concern, scene) if concern else _once_it_has_passed(alert, scene)


def _on_a_new_occasion(alert: Alert, concern: Concern, scene: Scene) -> Move | None:
    is_waiting = bool(alert.called) and (alert.is_open or alert.answered_at is None)
    if concern.returns and is_waiting:
        news = is_worse(concern.kind, alert.kind) or (concern.kind == "urgent" and alert.answered_at is not None)
        return Move.CALL if news and concern.is_due else Move.TAKE_UP
    if not concern.is_due or concern.is_dormant:
        return None
    if alert.is_open and alert.kind == "urgent":
        return Move.CALL
    if concern.kind == "fault" and alert.called and not concern.only_to:
        return Move.RAISE if scene.turn.wait_until((alert.told_at or 0) + HOUR) else None
    if concern.kind == "fault" and concern.covered_by:
        return Move.RAISE if scene.turn.wait_until(alert.raised_at + HOUR) else None
    return Move.RAISE


def _while_it_lasts(alert: Alert, concern: Concern, scene: Scene) -> Move | None:
    turn = scene.turn
    if concern.is_due and is_worse(concern.kind, alert.kind):
        return Move.CALL
    if alert.phase is Phase.RECORDED:
        return Move.CALL if may_tell(scene, concern) else None
    if concern.is_dormant or concern.covered_by or concern.only_to:
        return None
    if alert.answered_at is None:
        due = alert.next_at is not None and turn.wait_until(alert.next_at)
        return (Move.CALL if alert.phase is Phase.COVERED else Move.CLIMB) if due else None
    if alert.kind in ("not_seen", "fault"):
        wait = max(HOUR, ladder.gap(scene, alert.kind, alert.rounds))
        return Move.CLIMB if turn.wait_until(alert.answered_at + wait) else None
    if concern.alarms > alert.alarms:
        return Move.CALL
    still_matters = concern.is_showing or (alert.kind == "urgent" and alert.is_open)
    return Move.CALL if still_matters and turn.wait_until(alert.answered_at + scene.timing.attend_within) else None


def _once_it_has_passed(alert: Alert, scene: Scene) -> Move | None:
    turn, attend_within = scene.turn, scene.timing.attend_within
    if not alert.is_open:
        return None
    if alert.kind != "urgent":
        waits = alert.comes_in_bouts and not turn.wait_until((alert.calm_since or scene.now) + attend_within)
        return None if waits else Move.CLOSE
    # Only a carer closes an urgent alert.
    if alert.answered_at is not None:
        return Move.CALL if turn.wait_until(alert.answered_at + attend_within) else None
    return Move.CLIMB if alert.next_at is not None and turn.wait_until(alert.next_at) else None
