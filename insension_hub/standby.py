"""Standing in for a core that keeps failing. It uses nothing of that core but her id and her carers."""

from dataclasses import dataclass, field

from insension_hub.messages import pushes
from insension_hub.messages.effects import Clear, Push
from insension_hub.messages.events import AlertAnswered
from insension_hub.messages.journal import AlertCalled, AlertClosed, Answered
from insension_hub.messages.phrases import Phrase, phrase, say
from insension_hub.messages.turn import Turn
from insension_hub.messages.views import AlertView, StateView
from insension_hub.messages.words import HOUR, MINUTE, AlertStatus
from insension_hub.rules.resident import Rules

MENDED_AFTER_S = MINUTE
"""Two failures within this time are a breakdown, and this long without one ends it."""
AGAIN_AFTER_S = (10 * MINUTE, HOUR)


@dataclass
class Standby:
    failed_at: float
    id: str = ""
    """That of its alert, once the core has broken down."""
    raised_at: float = 0.0
    status: AlertStatus = "raised"
    is_standing_in: bool = False
    next_at: float = 0.0
    calls: int = 0
    called: dict[str, str] = field(default_factory=dict)

    def note_failure(self, turn: Turn) -> None:
        if not self.is_standing_in and turn.now - self.failed_at < MENDED_AFTER_S:
            self.is_standing_in = True
            turn.publish("state", StateView(), retain=True)
            if not self.id or turn.is_past(self.next_at):
                self.id, self.raised_at = f"{turn.resident}-b{int(turn.wall)}", turn.wall
                self.status, self.next_at, self.calls = "raised", turn.now, 0
        self.failed_at = turn.now

    def step(self, turn: Turn, rules: Rules) -> None:
        """A core that fails on and off calls no more often than one that stays broken."""
        if not self.is_standing_in:
            return
        if turn.wait_until(self.failed_at + MENDED_AFTER_S):
            self.is_standing_in = False
            turn.emit(AlertClosed(self.id, "passed"))
            self._settle(turn, rules, "resolved")
        elif turn.wait_until(self.next_at):
            self._call(turn, rules)

    def hear(self, turn: Turn, rules: Rules, answer: AlertAnswered) -> None:
        turn.emit(Answered(self.id, answer.answer, round(turn.wall - self.raised_at, 1), by=answer.by))
        self.next_at = turn.now + AGAIN_AFTER_S[-1]
        self._settle(turn, rules, "acknowledged")

    def view(self, rules: Rules) -> AlertView:
        return AlertView(self.id, "fault", self.status, _message(rules), self.raised_at)

    def _call(self, turn: Turn, rules: Rules) -> None:
        """Who is on duty cannot be known without the core, so it is everyone, and loudly."""
        self.status = "escalated" if self.calls else "raised"
        self.next_at, self.calls = turn.now + AGAIN_AFTER_S[min(self.calls, 1)], self.calls + 1
        turn.wait_until(self.next_at)
        people = (carer for carer in rules.carers if carer.is_a_person and not carer.has_left(turn.local_time.date()))
        self.called = {carer.name: carer.reached_by for carer in people} or {"": ""}
        message = self._announce(turn, rules)
        turn.emit(AlertCalled(self.id, "fault", tuple(filter(None, self.called)), loud=True, about=_message(rules)))
        title = say(pushes.title("fault", rules.name), turn.locale.language)
        for name, action in self.called.items():
            turn.emit(Push(self.id, name, action, "fault", title, message, ("on_my_way",), True, self.raised_at))

    def _settle(self, turn: Turn, rules: Rules, status: AlertStatus) -> None:
        self.status = status
        self._announce(turn, rules)
        for action in self.called.values():
            turn.emit(Clear(self.id, action))

    def _announce(self, turn: Turn, rules: Rules) -> str:
        message = say(_message(rules), turn.locale.language)
        shown = {"id": self.id, "kind": "fault", "status": self.status, "message": message}
        turn.publish("alert", {**shown, "to": list(filter(None, self.called))})
        turn.publish("open_alert", {"kind": "none"} if self.status == "resolved" else shown, retain=True)
        return message


def _message(rules: Rules) -> Phrase:
    return phrase(
        "The hub has an internal fault and cannot watch over {name}. Please check in person, and restart the hub.",
        name=rules.name,
    )
