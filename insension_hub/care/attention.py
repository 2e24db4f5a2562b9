"""Whether she is being watched: pauses, situations, and the journal of both."""

from dataclasses import dataclass, field

from insension_hub.messages import events
from insension_hub.messages.journal import StretchBegan, StretchEnded, StretchKind
from insension_hub.messages.turn import Turn
from insension_hub.rules.resident import Rules
from insension_hub.rules.values import suggest


@dataclass(slots=True)
class Stretch:
    kind: StretchKind
    name: str
    since: float


@dataclass
class Attention:
    paused_until: float | None = None
    chosen: tuple[str, float] | None = None
    """The situation that a carer has set, and until when."""
    situation: str | None = None
    watched_since: float | None = None
    stretches: list[Stretch] = field(default_factory=list)
    """Those that are going on."""

    @property
    def is_unwatched(self) -> bool:
        """Whether the situation is one in which her signals are ignored."""
        return any(stretch.kind == "unwatched" for stretch in self.stretches)

    def hear(self, event: events.Event, rules: Rules, turn: Turn) -> None:
        """Carers' wishes come before the room, since a situation that they set wins over its conditions."""
        if isinstance(event, events.Pause):
            self.paused_until = turn.now + event.seconds if event.seconds else None
        elif isinstance(event, events.SetSituation):
            name = rules.situation_named(event.name)
            if name is None and event.seconds:
                turn.warn(f"there is no situation {event.name!r}. {suggest(event.name, rules.situations)}")
            else:
                self.chosen = (name, turn.now + event.seconds) if name and event.seconds else None
        if self.paused_until is not None and turn.wait_until(self.paused_until):
            self._end_if_overdue("", self.paused_until, turn)
            self.paused_until = None
        if self.chosen and turn.wait_until(self.chosen[1]):
            self._end_if_overdue(*self.chosen, turn)
            self.chosen = None

    def follow(self, situation: str | None, event: events.Event, rules: Rules, turn: Turn) -> None:
        self.situation = situation
        going_on: list[tuple[StretchKind, str]] = [("pause", "")] if self.paused_until is not None else []
        if situation:
            going_on.append(("situation" if rules.situations[situation].watch else "unwatched", situation))
        if going_on or self.stretches:
            by = event.by if isinstance(event, events.Pause | events.SetSituation) else ""
            self._journal(going_on, by, turn)
        if self.paused_until is not None or self.is_unwatched:
            self.watched_since = None
        elif self.watched_since is None:
            self.watched_since = turn.now

    def _end_if_overdue(self, name: str, ended: float, turn: Turn) -> None:
        """It ran out while the hub was not running."""
        if turn.now - ended > 1:
            for stretch in [each for each in self.stretches if each.name == name]:
                self.stretches.remove(stretch)
                turn.emit(StretchEnded(stretch.kind, round(ended - stretch.since, 1), name))

    def _journal(self, going_on: list[tuple[StretchKind, str]], by: str, turn: Turn) -> None:
        for stretch in [each for each in self.stretches if (each.kind, each.name) not in going_on]:
            self.stretches.remove(stretch)
            turn.emit(StretchEnded(stretch.kind, round(turn.now - stretch.since, 1), stretch.name, by=by))
        for kind, name in going_on:
            if all((each.kind, each.name) != (kind, name) for each in self.stretches):
                self.stretches.append(Stretch(kind, name, turn.now))
                turn.emit(StretchBegan(kind, name, by=by))
