"""Where labels come from: carers, their false-alarm answers, and the hints in the rules. Never the hub's guesses."""

from collections.abc import Collection
from dataclasses import dataclass, field

from insension_hub.care.scene import Scene
from insension_hub.messages.teaching import Label, Place, Placing, Retract, Retraction, Teach
from insension_hub.messages.words import MINUTE, word
from insension_hub.signals.clips import WINDOW_S

HINT_AFTER_S = 20.0
HINT_EVERY_S = 30 * MINUTE
FALSE_ALARM_ODDS = 0.9


@dataclass
class Teaching:
    count: int = 0
    hinted: dict[str, float] = field(default_factory=dict)
    """When each of the rules' hints was last given."""
    holding: dict[str, float] = field(default_factory=dict)

    def step(self, scene: Scene, running: Collection[str], false_alarm_from: float | None) -> None:
        """`false_alarm_from` is when the episode opened that a carer has just called a false alarm."""
        if isinstance(scene.event, Teach):
            self._label(scene, scene.event, "carer")
        elif isinstance(scene.event, Retract):
            scene.turn.emit(Retraction(scene.event.id, scene.event.by))
        elif isinstance(scene.event, Place):
            scene.turn.emit(Placing(scene.event.word, scene.event.means))
        if false_alarm_from is not None and scene.answer:
            end = min(false_alarm_from + WINDOW_S / 3, scene.turn.wall)
            self._label(
                scene, Teach({"neutral": FALSE_ALARM_ODDS}, end - WINDOW_S, end, by=scene.answer.by), "false_alarm"
            )
        if scene.rules.hints:
            self._give_hints(scene, running)

    def _label(self, scene: Scene, said: Teach, origin: str) -> None:
        turn = scene.turn
        # A hint that came from the room must not teach the model to read the room.
        room = {} if origin == "context" else scene.room.timeline.then((said.start + said.end) / 2 - turn.locale.offset)
        self.count += 1
        turn.emit(
            Label(
                said.id or f"{turn.resident}-l{self.count}",
                said.start,
                said.end,
                said.odds,
                said.means,
                said.sign,
                said.by,
                origin,
                room=room,
                recognisers=scene.room.room.sources[turn.resident].versions(),
                written=said.written,
            )
        )

    def _give_hints(self, scene: Scene, running: Collection[str]) -> None:
        """A hint never covers distress: her favourite song may be playing while she is in pain."""
        seems, holding = scene.assessment, {}
        untroubled = seems.seen and not (seems.causes or seems.doubted) and seems.communication != "protest"
        for place, hint in enumerate(scene.rules.hints):
            key = f"{place} {hint.means}"
            if not (untroubled and scene.room.holds(hint.when, fresh=True)):
                continue
            if hint.during and word(hint.during) not in map(word, running):
                continue
            holding[key] = self.holding.get(key, scene.now)
            again_at = self.hinted[key] + HINT_EVERY_S if key in self.hinted else 0
            if scene.turn.wait_until(max(holding[key] + HINT_AFTER_S, again_at)):
                self.hinted[key] = scene.now
                said = Teach({hint.means: hint.probability}, scene.turn.wall - HINT_AFTER_S / 2, scene.turn.wall)
                self._label(scene, said, "context")
        self.holding = holding
