"""Minute by minute: how she seemed, what she showed, and how the room was."""

from insension_hub.care.evidence import Evidence
from insension_hub.care.scene import Scene
from insension_hub.care.tally import BOUT_S
from insension_hub.messages.effects import Minute
from insension_hub.messages.vocabulary import SEEMS_ASLEEP
from insension_hub.recognition.assessment import Assessment

AWAY = "away"
_WORTH_ASKING = {"unsure": 1.0, "displeasure": 0.3, "pleasure": 0.2}


class Diary:
    def __init__(self) -> None:
        self._minute: int | None = None
        self._seconds: dict[str, float] = {}
        self._signs: dict[str, None] = {}
        self._showing_since: dict[str, float] = {}
        self._last: tuple[float, str] | None = None
        self._doubt, self._woke = (0.0, 0.0), False

    def write(self, scene: Scene, seems: Assessment, evidence: Evidence) -> None:
        turn = scene.turn
        if self._last and scene.now > self._last[0]:
            since, state = self._last
            self._seconds[state] = self._seconds.get(state, 0.0) + scene.now - since
        self._last = (scene.now, AWAY if scene.watched_since is None and seems.state != "paused" else seems.state)
        # Only what lasts is listed, or a recogniser's stray frames would fill every minute.
        self._signs |= {sign: None for sign, since in self._showing_since.items() if scene.now - since >= BOUT_S}
        minute = int((turn.wall + 0.01) // 60)
        if minute != self._minute:
            if self._minute is not None and self._seconds:
                seconds = {state: round(min(total, 60), 1) for state, total in self._seconds.items()}
                turn.emit(
                    Minute(self._minute * 60, seconds, tuple(self._signs), scene.room.holding, *self._doubt, self._woke)
                )
            self._woke = False
            self._minute, self._seconds, self._signs, self._doubt = minute, {}, {}, (0.0, 0.0)
        self._woke |= SEEMS_ASLEEP in self._showing_since and seems.signs.get(SEEMS_ASLEEP) is False
        showing = (*(sign for sign, present in seems.signs.items() if present), *filter(seems.shows, seems.grounds))
        self._showing_since = {sign: self._showing_since.get(sign, scene.now) for sign in showing}
        if evidence.is_distress:
            self._signs |= {sign: None for cause in seems.causes if not cause.learned for sign in cause.signs}
        # A label teaches most where the model is torn or lost, and next where the passport alone has spoken.
        doubt = max(_WORTH_ASKING.get(seems.state, 0.0), 1 - seems.confidence if seems.window else 0.0)
        if doubt > self._doubt[0]:
            self._doubt = (round(doubt, 2), turn.wall)
