"""Evidence of distress: urgent signs that are more than a flash, and other displeasure that adds up to `dwell`."""

from dataclasses import dataclass, field
from enum import StrEnum

from insension_hub.care.scene import Scene
from insension_hub.care.tally import Tally
from insension_hub.messages.turn import Turn
from insension_hub.messages.words import MINUTE
from insension_hub.recognition.assessment import Cause

URGENT_FOR_S, URGENT_WITHIN_S = 0.3, 2.0
DOUBT_DELAYS_S = 2 * MINUTE
"""With the wait for her next bout, a call that labels speak against is three minutes late at most."""


class Phase(StrEnum):
    NONE = "none"
    MAYBE_STRAY = "maybe_stray"
    GROWING = "growing"
    ENOUGH = "enough"
    URGENT = "urgent"


@dataclass(slots=True)
class Flashes:
    """When one urgent sign has shown in the last moments."""

    cause: Cause
    since: float | None = None
    earlier: list[tuple[float, float]] = field(default_factory=list)

    def advance(self, present: bool, turn: Turn) -> bool:
        """Returns whether it has shown for long enough, up to this moment."""
        start, was_present = turn.now - URGENT_WITHIN_S, self.since is not None
        if self.since is not None and not present:
            self.earlier.append((self.since, turn.now))
        self.since = (turn.now if self.since is None else self.since) if present else None
        self.earlier = [span for span in self.earlier if span[1] > start]
        spans = self.earlier if self.since is None else [*self.earlier, (self.since, turn.now)]
        enough_at = turn.now + URGENT_FOR_S - sum(end - max(start, began) for began, end in spans)
        return turn.wait_until(enough_at) if present else was_present and turn.is_past(enough_at)


@dataclass
class Evidence:
    phase: Phase = Phase.NONE
    causes: list[Cause] = field(default_factory=list)
    """What has shown in the bouts that are being added up."""
    urgent: list[Cause] = field(default_factory=list)
    because: tuple[str, ...] = ()
    grounds: tuple[str, ...] = ()
    instruction: str | None = None
    tally: Tally = field(default_factory=Tally)
    dwell: float = 0.0
    flashes: list[Flashes] = field(default_factory=list)
    with_doubted: Tally = field(default_factory=Tally)
    """As `tally` would be if no label had ever been given."""
    doubted_since: float | None = None
    despite_labels: bool = False
    """The episode that is going on opened although labels spoke against it."""
    delayed_until: float | None = None
    """Labels have had their delay. Distress that returns before this time is not made to wait again."""

    @property
    def is_distress(self) -> bool:
        return self.phase in (Phase.GROWING, Phase.ENOUGH, Phase.URGENT)

    def step(self, scene: Scene, *, in_episode: bool) -> None:
        """Evidence is spent on an episode that is going on, and does not pile up."""
        seems, turn, dwell = scene.assessment, scene.turn, scene.timing.dwell
        self.despite_labels &= in_episode
        if scene.answer and scene.answer.counts and scene.answer.says == "false_alarm":
            self.delayed_until = None
        elif self.despite_labels and self.delayed_until is not None:
            self.delayed_until = scene.now + scene.timing.attend_within
        shown = seems.causes or (seems.doubted if self.despite_labels else ())
        self._advance(scene, bool(shown), spent=in_episode)
        self.urgent = self._urgent(shown, turn)
        if self.urgent:
            self.phase = Phase.URGENT
        elif self.tally.wait_for_total(turn, dwell):
            self.phase = Phase.ENOUGH
        elif self._has_outlasted_doubt(scene):
            self.phase, self.despite_labels, shown = Phase.ENOUGH, True, shown or seems.doubted
            self.delayed_until = scene.now + scene.timing.attend_within
        elif self.tally.wait_for_bout(turn, dwell):
            self.phase = Phase.GROWING
        else:
            self.phase = Phase.MAYBE_STRAY if shown else Phase.NONE
        self._note_what_shows(scene, shown)

    def lose_sight(self, at: float) -> None:
        self.flashes = []
        for tally in (self.tally, self.with_doubted):
            tally.advance(False, at)

    def _advance(self, scene: Scene, shows: bool, *, spent: bool) -> None:
        dwell = scene.timing.dwell
        for tally, present in ((self.tally, shows), (self.with_doubted, shows or bool(scene.assessment.doubted))):
            tally.advance(present, scene.now)
            # Half way to the night's long `dwell` is half way to the day's short one, and no more.
            scale = dwell / self.dwell if dwell < self.dwell else 1
            tally.counted = min(tally.counted * scale, dwell)
            if spent:
                tally.spend()
        self.dwell = dwell
        if spent or not (self.with_doubted.counted or self.with_doubted.present):
            self.doubted_since = None

    def _urgent(self, shown: tuple[Cause, ...], turn: Turn) -> list[Cause]:
        followed = [each.cause for each in self.flashes]
        self.flashes += [Flashes(cause) for cause in dict.fromkeys(shown) if cause.urgent and cause not in followed]
        enough = [each.cause for each in self.flashes if each.advance(each.cause in shown, turn)]
        # One that has just ended counts only if this is the first that is known of it.
        confirmed = [cause for cause in enough if cause in shown or cause not in self.urgent]
        self.flashes = [each for each in self.flashes if each.since is not None or each.earlier]
        return confirmed

    def _has_outlasted_doubt(self, scene: Scene) -> bool:
        if not self.with_doubted.wait_for_total(scene.turn, scene.timing.dwell):
            return False
        if self.delayed_until is not None and scene.now <= self.delayed_until:
            return True
        if self.doubted_since is None:
            self.doubted_since = scene.now
        return scene.turn.wait_until(self.doubted_since + DOUBT_DELAYS_S)

    def _note_what_shows(self, scene: Scene, shown: tuple[Cause, ...]) -> None:
        seems = scene.assessment
        if not (self.tally.seconds or self.is_distress):
            self.causes = []
        if seems.causes:
            self.because, self.grounds, self.instruction = seems.because, seems.grounds, seems.instruction
        elif shown:
            self.because = tuple(dict.fromkeys(sign for cause in shown for sign in cause.signs))
            self.grounds, self.instruction = (), None
        if self.is_distress:
            self.causes += [cause for cause in dict.fromkeys((*shown, *self.urgent)) if cause not in self.causes]
