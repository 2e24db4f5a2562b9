"""Things that have stopped working, each under its cause."""

from collections.abc import Collection
from dataclasses import dataclass, field

from insension_hub.care import dependencies, limits
from insension_hub.care.dependencies import Dependency
from insension_hub.care.runs import Outturn
from insension_hub.care.scene import Scene
from insension_hub.messages import events
from insension_hub.messages.journal import TestAsked
from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.messages.words import HOUR
from insension_hub.room.readings import STALE_AFTER_S

BROKER = "link:broker"
HOME_ASSISTANT = "link:home_assistant"
TEST = "test:"
TEST_OPEN_S = 600.0
_THERMOMETER, _STUCK = "temperature:", "stuck:"
_DEPENDED_ON = (dependencies.SOURCE, dependencies.READING, dependencies.SIGNS)


@dataclass(slots=True)
class Fault:
    number: int
    message: Phrase
    due: float
    """When a carer is told."""
    until: float | None = None
    lacking: tuple[str, ...] = ()
    is_dormant: bool = False
    """It is not mended, but does not matter at the moment."""


@dataclass
class Faults:
    count: int = 0
    active: dict[str, Fault] = field(default_factory=dict)
    expected_since: dict[str, float] = field(default_factory=dict)
    """A camera that was off for the night gets time to come back."""

    def step(self, scene: Scene, outturn: Outturn, taught_signs: Collection[str]) -> None:
        self._hear(scene)
        self._watch_dependencies(scene, list(dependencies.of(scene, taught_signs)))
        if HOME_ASSISTANT not in self.active:
            self._watch_responses(scene, outturn)
        self._watch_frigate(scene)
        for cause, fault in list(self.active.items()):
            if fault.until is not None and scene.turn.wait_until(fault.until):
                del self.active[cause]

    def _report(
        self, scene: Scene, cause: str, message: Phrase, *, after: float = 0, lasts: float | None = None
    ) -> Fault:
        if cause not in self.active:
            self.count += 1
            self.active[cause] = Fault(self.count, message, scene.now + after, lasts and scene.now + after + lasts)
        self.active[cause].message = message
        return self.active[cause]

    def _incident(self, scene: Scene, cause: str, message: Phrase) -> None:
        """It ends by itself before it would be repeated."""
        self._report(scene, cause, message, lasts=HOUR - 1)

    def _hear(self, scene: Scene) -> None:
        match scene.event:
            case events.Trouble(cause, None):
                self.active.pop(cause, None)
            case events.Trouble(cause, Phrase() as message, after, once):
                self._report(scene, cause, message, after=after, lasts=HOUR - 1 if once else None)
            case events.TestAlert(name, by) if any(carer.name == name for carer in scene.rules.carers):
                scene.turn.emit(TestAsked(name, by=by))
                self.active.pop(TEST + name, None)
                message = phrase("This is a test. Tap “Resolved” to show that it arrived.")
                self._report(scene, TEST + name, message, lasts=TEST_OPEN_S)

    def _watch_dependencies(self, scene: Scene, needed: list[Dependency]) -> None:
        # Without a link, all that comes through it is silent, and the link has a fault of its own.
        watching = scene.watched_since is not None and BROKER not in self.active
        since = {
            each.cause: self.expected_since.get(each.cause, scene.now)
            for each in needed
            if each.is_expected and watching
        }
        self.expected_since = since
        lacking = {}
        for each in needed:
            fault = self.active.get(each.cause)
            unmended = fault is not None and each.well_until <= fault.due
            if unmended or (
                each.cause in since and scene.turn.wait_until(max(each.well_until, since[each.cause]) + each.patience)
            ):
                fault = lacking[each.cause] = self._report(scene, each.cause, each.message(scene.rules))
                fault.lacking, fault.is_dormant = each.lacking, each.cause not in since or not scene.is_settled
        for cause in [cause for cause in self.active if cause.startswith(_DEPENDED_ON) and cause not in lacking]:
            del self.active[cause]

    def _watch_responses(self, scene: Scene, outturn: Outturn) -> None:
        for run in outturn.failed:
            message = phrase("{device} did not do what the hub asked. Check that it works.", device=run.device)
            self._incident(scene, f"device:{run.device}", message)
        for run in outturn.stuck:
            message = phrase("The hub could not put {device} back as it was. Please check it.", device=run.device)
            self._incident(scene, f"undo:{run.device}", message)
        gauge = scene.rules.gauges.get("temperature")
        cause = f"{_THERMOMETER}{gauge and (gauge.topic or gauge.entity)}"
        if outturn.heat_lost_its_thermometer:
            # One that has never been heard may simply not have had its turn yet.
            wait = 0 if scene.room.last_reading("temperature") else STALE_AFTER_S
            message = phrase(
                "The hub ended a heating boost because the thermometer stopped reporting. Check its battery."
            )
            self._report(scene, cause, message, after=wait)
        for each in [each for each in self.active if each.startswith(_THERMOMETER)]:
            if each != cause or limits.has_temperature(scene):
                del self.active[each]

    def _watch_frigate(self, scene: Scene) -> None:
        feed = scene.room.room.frigate.get(scene.turn.resident)
        if feed and feed.sounds.is_stuck(scene.turn):
            message = phrase(
                "Frigate has reported the same sound from “{camera}” for ten minutes. Check the room, then Frigate.",
                camera=feed.rules.camera,
            )
            self._report(scene, _STUCK + feed.rules.camera, message)
        else:
            for cause in [cause for cause in self.active if cause.startswith(_STUCK)]:
                del self.active[cause]
