"""The retained topics. The state goes out on a settled change, not on each flicker."""

import math
from typing import Any

from msgspec import structs

from insension_hub.care import episodes, evidence, observer, telling
from insension_hub.care.scene import Scene
from insension_hub.care.state import CareState
from insension_hub.messages.turn import Turn
from insension_hub.messages.views import StateView
from insension_hub.recognition.assessment import Assessment

SETTLE_S = 1.0
BRIDGE_S = 3.0
"""Displeasure that returns within this time is shown as unbroken, and a window that spans a change is not `unsure`."""
DETAILS_EVERY_S = 10.0


class Status:
    def __init__(self) -> None:
        self.retained: dict[str, Any] = {}
        self.shown = StateView()
        self._settled = Assessment("not_seen")
        self._headline: tuple[object, ...] | None = None
        self._details: tuple[object, ...] = ()
        self._differs_since: float | None = None
        self._sent_at = self._distress_at = -math.inf
        self._distressed = False

    def keep(self, turn: Turn, subtopic: str, payload: Any) -> None:
        if subtopic not in self.retained or self.retained[subtopic] != payload:
            self.retained[subtopic] = payload
            turn.publish(subtopic, payload, retain=True)

    def repeat(self, turn: Turn) -> None:
        for subtopic, payload in self.retained.items():
            turn.publish(subtopic, payload, retain=True)

    def show(self, scene: Scene, state: CareState) -> Assessment:
        """Publish what has changed, and return how she is taken to be."""
        turn, rules, seems = scene.turn, scene.rules, self._honest(scene, state)
        # What came just before a possible bout must not settle while the bout is being made sure of.
        if (
            state.evidence.phase is not evidence.Phase.MAYBE_STRAY
            or self.shown.state == seems.state
            or not self._headline
        ):
            self._show_state(turn, seems, scene.room.situation, at_once=state.evidence.is_distress)
        for name, source in rules.sources.items():
            if source.only_when or f"capture/{name}" in self.retained:
                self.keep(turn, f"capture/{name}", observer.is_switched_on(name, rules, scene.room))
            if source.there_when or f"there/{name}" in self.retained:
                known = bool(source.there_when) and scene.room.can_tell(source.there_when)
                self.keep(turn, f"there/{name}", scene.room.holds(source.there_when) if known else "unknown")
        playing = any(run.kind == "sound" for run in state.runs.running)
        if rules.sources or playing or "playing" in self.retained:
            self.keep(turn, "playing", playing)
        self.keep(turn, "capture", scene.watched_since is not None)
        if turn.effects:
            foremost = (telling.described(each, rules.name, turn.locale.language) for each in state.alerts.pressing())
            self.keep(turn, "open_alert", next(foremost, {"kind": "none"}))
        return seems

    def _honest(self, scene: Scene, state: CareState) -> Assessment:
        """A stray frame is not yet displeasure, and an episode is not over until its signs are seen to be gone."""
        seems, episode = scene.assessment, state.episodes.current
        if seems.state == "displeasure" and state.evidence.phase is evidence.Phase.MAYBE_STRAY:
            return self._settled
        if seems.state in ("neutral", "pleasure") and episode and episode.phase is not episodes.Phase.CALM:
            distressed = episode.phase is episodes.Phase.DISTRESSED
            seems = structs.replace(seems, state="unsure", confidence=0.0, valence=None, arousal=None, label=None)
            if distressed:
                seems = structs.replace(seems, state="displeasure", confidence=0.5, because=episode.because)
        self._settled = seems
        return seems

    def _show_state(self, turn: Turn, seems: Assessment, situation: str | None, *, at_once: bool) -> None:
        if self._distressed:
            self._distress_at = turn.now
        self._distressed = seems.state == "displeasure"
        showing = self._headline[0] if self._headline else None
        at_once = (
            at_once
            or showing is None
            or situation != (self._headline or (None,))[-1]
            or (seems.state == "paused") != (showing == "paused")
        )
        if showing == "displeasure" and not (
            self._distressed or at_once or turn.wait_until(self._distress_at + BRIDGE_S)
        ):
            return
        headline = (seems.state, seems.communication, seems.label, situation)
        details = (seems.because, seems.unobserved, round(4 * (seems.valence or 0)), round(4 * seems.confidence))
        if headline != self._headline:
            if self._differs_since is None:
                self._differs_since = self._distress_at if showing == "displeasure" else turn.now
            if not (
                at_once or turn.wait_until(self._differs_since + (BRIDGE_S if seems.state == "unsure" else SETTLE_S))
            ):
                return
        elif details == self._details or not turn.wait_until(self._sent_at + DETAILS_EVERY_S):
            self._differs_since = None
            return
        self._headline, self._details, self._differs_since, self._sent_at = headline, details, None, turn.now
        self.shown = StateView(
            seems.state,
            round(seems.confidence, 2),
            None if seems.valence is None else round(seems.valence, 2),
            None if seems.arousal is None else round(seems.arousal, 2),
            seems.communication,
            seems.label,
            situation,
            seems.because,
            seems.unobserved,
        )
        self.keep(turn, "state", self.shown)
