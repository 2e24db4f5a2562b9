"""Her protests and demands."""

from dataclasses import dataclass, field
from typing import Literal

from insension_hub.care.scene import Scene
from insension_hub.care.tally import Tally

PROTEST_S = 0.5
"""Unbroken, this much undoes a response. Less may be a recogniser's mistake."""
DEMAND_DWELL_S = 2.0
"""A gesture is short, and playing her song by mistake costs little. Calling a carer still takes `dwell`."""


@dataclass(slots=True)
class Request:
    """A spell of protesting or demanding. It ends when she has not done so for `calm_for`."""

    number: int
    kind: Literal["protest", "demand"]
    since: float
    shown_at: float
    returns: bool
    is_showing: bool = True
    is_over: bool = False
    has_lasted: bool = False
    """It has added up to `dwell`."""
    wants: str | None = None
    because: tuple[str, ...] = ()
    instruction: str | None = None


@dataclass
class Requests:
    count: int = 0
    latest: Request | None = None
    """It is kept for `attend_within` after it last showed, since its alert stays open as long."""
    is_protesting: bool = False
    protest: Tally = field(default_factory=Tally)
    demand: Tally = field(default_factory=Tally)

    def step(self, scene: Scene, *, something_runs: bool) -> None:
        turn, timing, seems = scene.turn, scene.timing, scene.assessment
        self.protest.advance(seems.communication == "protest", scene.now)
        self.demand.advance(seems.communication == "demand", scene.now)
        self.is_protesting = self.protest.present and turn.wait_until(self.protest.since + PROTEST_S)
        if something_runs and self.is_protesting:
            self.protest.spend()
        self._open(scene)
        if (request := self.latest) is None:
            return
        tally = self.protest if request.kind == "protest" else self.demand
        was_showing = request.is_showing
        request.is_showing = not request.is_over and tally.wait_for_bout(turn, timing.dwell)
        if request.is_showing or was_showing:
            request.shown_at = scene.now
        if request.is_showing:
            request.has_lasted |= tally.wait_for_total(turn, timing.dwell)
            request.wants, request.because, request.instruction = seems.wants, seems.because, seems.instruction
        elif not request.is_over and turn.wait_until(request.shown_at + timing.calm_for):
            request.is_over = True
            if request.has_lasted:
                tally.spend()
        if request.is_over and turn.wait_until(request.shown_at + timing.attend_within):
            self.latest = None

    def lose_sight(self, at: float) -> None:
        for tally in (self.protest, self.demand):
            tally.advance(False, at)

    def _open(self, scene: Scene) -> None:
        dwell, before = scene.timing.dwell, self.latest
        kind: Literal["protest", "demand"]
        if self.protest.wait_for_total(scene.turn, dwell):
            kind = "protest"
        elif self.demand.wait_for_total(scene.turn, min(DEMAND_DWELL_S, dwell)):
            kind = "demand"
        else:
            return
        if before is None or before.is_over or before.kind != kind:
            self.count += 1
            self.latest = Request(self.count, kind, scene.now, scene.now, returns=before is not None)
