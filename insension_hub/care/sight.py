"""Whether she is seen enough. Glimpses are not sight."""

import math
from dataclasses import dataclass, field
from enum import StrEnum

from insension_hub.care import ladder
from insension_hub.care.scene import NOT_SEEN, Scene
from insension_hub.care.switchboard import Unseen
from insension_hub.messages.events import SaidToBeOut
from insension_hub.messages.journal import StretchBegan, StretchEnded
from insension_hub.messages.words import DAY

ENOUGH = 0.1
"""The share of `not_seen_after` for which she must have been seen."""
FOUND_AGAIN_S = 10.0
"""Unbroken, this much sight ends the alert. It takes `ENOUGH` to end being out, as she may only be passing."""
LONGEST_OUT_S = DAY
_MOST_SPANS = 1000


class Phase(StrEnum):
    IN_SIGHT = "in_sight"
    LOST = "lost"
    OUT = "out"
    """A carer has said that she is out."""


@dataclass
class Sight:
    phase: Phase = Phase.IN_SIGHT
    since: float | None = None
    losses: int = 0
    seen_since: float | None = None
    unseen_since: float | None = None
    spans: list[tuple[float, float]] = field(default_factory=list)
    """When she was seen, in this phase."""
    enough_from: float = 0.0
    """From this time on she has been seen for at least long enough."""

    def step(self, scene: Scene) -> None:
        if self.since is None:
            self.since = scene.now
        if not scene.assessment.seen:
            self.lose_sight(scene.now)
        elif self.seen_since is None:
            self.seen_since = scene.now
        if (phase := self._transition(scene, self.since)) is not self.phase:
            self._enter(scene, phase, self.since)
        self._tell_switchboard(scene)

    def lose_sight(self, at: float) -> None:
        if self.seen_since is not None:
            self.spans.append((self.seen_since, at))
            self.seen_since = None
        if len(self.spans) > _MOST_SPANS:
            (start, end), (later, last) = self.spans[:2]
            self.spans[:2] = [(later - (end - start), last)]

    def _tell_switchboard(self, scene: Scene) -> None:
        unseen, resident, is_lost = scene.switchboard.unseen, scene.turn.resident, self.phase is Phase.LOST
        if scene.watched_since is None or self.phase is Phase.OUT or (scene.assessment.seen and not is_lost):
            unseen.pop(resident, None)
            self.unseen_since = None
            return
        self.unseen_since = scene.now if self.unseen_since is None else self.unseen_since
        phone, lost_at = ladder.first_phone(scene, "not_seen"), (self.since or 0) if is_lost else math.inf
        unseen[resident] = Unseen(scene.rules.name, self.unseen_since, phone, lost_at)

    def _transition(self, scene: Scene, since: float) -> Phase:
        turn, window, answer = scene.turn, scene.timing.not_seen_after, scene.answer
        is_said = answer and answer.counts and answer.subject == NOT_SEEN and answer.says == "away"
        if is_said or isinstance(scene.event, SaidToBeOut):
            return Phase.OUT
        if self.phase is Phase.IN_SIGHT:
            if self.seen_since is not None or scene.watched_since is None:
                return Phase.IN_SIGHT
            if turn.is_past(self.enough_from + window):
                self.enough_from = self._last_had_enough(ENOUGH * window)
            lost = turn.wait_until(max(self.enough_from, since, scene.watched_since) + window)
            return Phase.LOST if lost else Phase.IN_SIGHT
        if self.phase is Phase.OUT and turn.wait_until(since + LONGEST_OUT_S):
            return Phase.IN_SIGHT
        if self.seen_since is None:
            return self.phase
        self.spans = [span for span in self.spans if span[1] > scene.now - window]
        needed = ENOUGH * window - sum(end - start for start, end in self.spans)
        found = turn.wait_until(self.seen_since + (min(needed, FOUND_AGAIN_S) if self.phase is Phase.LOST else needed))
        return Phase.IN_SIGHT if found else self.phase

    def _last_had_enough(self, needed: float) -> float:
        for start, end in reversed(self.spans):
            if (needed := needed - (end - start)) <= 0:
                return start - needed
        return 0.0

    def _enter(self, scene: Scene, phase: Phase, since: float) -> None:
        if self.phase is Phase.OUT:
            scene.turn.emit(StretchEnded("away", round(min(scene.now - since, LONGEST_OUT_S), 1)))
        if phase is Phase.OUT:
            scene.turn.emit(StretchBegan("away", by=getattr(scene.event, "by", "")))
        self.losses += phase is Phase.LOST
        self.phase, self.since, self.spans = phase, scene.now, []
        self.seen_since = None if self.seen_since is None else scene.now
