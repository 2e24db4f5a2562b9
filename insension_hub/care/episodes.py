"""Episodes of distress: when one opens, how it stands, and when it is over."""

from dataclasses import dataclass, field
from enum import StrEnum

from insension_hub.care import evidence as proof
from insension_hub.care.evidence import Evidence
from insension_hub.care.scene import DISTRESS, Scene
from insension_hub.messages.journal import EpisodeEnded, EpisodeEnding, EpisodeOpened
from insension_hub.messages.words import HOUR
from insension_hub.recognition.assessment import Cause

BLINK_S = 3.0
"""Seen calm outlasts a loss of sight this short."""
RESTART_S = 15.0
"""And it outlasts the time that sources need to come back after a restart."""
TOO_MANY_IN_AN_HOUR = 3
_MOST_SIGNS = 12


class Phase(StrEnum):
    DISTRESSED = "distressed"
    CALM = "calm"
    """The signs that opened it are seen to be absent."""
    BLINKED = "blinked"
    """She was calm a moment ago."""
    OUT_OF_SIGHT = "out_of_sight"


@dataclass(slots=True)
class Episode:
    number: int
    opened: float
    at: float
    distress_at: float
    phase: Phase = Phase.DISTRESSED
    causes: list[Cause] = field(default_factory=list)
    signs: list[str] = field(default_factory=list)
    """What she has really shown."""
    because: tuple[str, ...] = ()
    instruction: str | None = None
    calm: float = 0.0
    """Seconds seen calm since her distress was last seen."""
    blink_ends: float = 0.0
    is_third: bool = False
    returns: bool = False
    """It follows the last one within `attend_within`."""
    alarms: int = 0
    """How often an urgent sign has come that was news."""
    urgent_until: dict[str, float | None] = field(default_factory=dict)
    """When each urgent sign stopped showing, or None while it shows."""
    attended: bool = False
    """A carer has answered with more than an approval from afar."""
    closed_at: float | None = None
    """When a carer closed its alert."""


@dataclass(frozen=True, slots=True)
class Course:
    """What the stage hands on."""

    current: Episode | None
    has_opened: bool = False
    relieved: Episode | None = None


@dataclass
class Episodes:
    count: int = 0
    current: Episode | None = None
    openings: list[float] = field(default_factory=list)
    distress_at: float | None = None
    """When distress was last seen in any episode."""

    def is_pursuing(self, scene: Scene) -> bool:
        """Whether one is open, and has not been out of sight so long that new distress is a new matter."""
        return self.current is not None and (self.current.phase is not Phase.OUT_OF_SIGHT or self._is_recent(scene))

    def step(self, scene: Scene, evidence: Evidence, *, has_model: bool) -> Course:
        if evidence.phase in (proof.Phase.ENOUGH, proof.Phase.URGENT) and not self.is_pursuing(scene):
            self._end(scene, "out_of_sight")
            self._open(scene, evidence)
            return Course(self.current, has_opened=True)
        if (episode := self.current) is None:
            return Course(None)
        if evidence.is_distress and not self.is_pursuing(scene):
            return Course(episode)
        # What no rule and no model can see any more could never be seen absent.
        episode.causes = [
            cause
            for cause in episode.causes
            if (has_model if cause.learned else {*cause.signs} <= {*scene.rules.signs})
        ]
        self._follow(scene, episode, evidence)
        if ending := _ending(scene, episode, evidence):
            self._end(scene, ending)
            return Course(None, relieved=episode if ending == "calm" else None)
        return Course(episode)

    def lose_sight(self, at: float, now: float) -> None:
        """The time in which the hub was not running shows neither distress nor calm."""
        if episode := self.current:
            was_calm = episode.phase in (Phase.CALM, Phase.BLINKED)
            if episode.phase is Phase.DISTRESSED:
                episode.distress_at = self.distress_at = at
            episode.calm += max(0.0, at - episode.at) if episode.phase is Phase.CALM else 0
            episode.phase = Phase.BLINKED if was_calm else Phase.OUT_OF_SIGHT
            episode.blink_ends = now + RESTART_S

    def _is_recent(self, scene: Scene) -> bool:
        return self.distress_at is not None and scene.now - self.distress_at <= scene.timing.attend_within

    def _open(self, scene: Scene, evidence: Evidence) -> None:
        now = scene.now
        self.count += 1
        self.openings = [*(at for at in self.openings if now - at < HOUR), now][-TOO_MANY_IN_AN_HOUR:]
        self.current = episode = Episode(self.count, now, now, now, causes=list(evidence.causes))
        episode.is_third, episode.returns = len(self.openings) >= TOO_MANY_IN_AN_HOUR, self._is_recent(scene)
        self._follow(scene, episode, evidence)
        scene.turn.emit(EpisodeOpened(tuple(episode.signs), evidence.grounds, episode=episode.number))

    def _follow(self, scene: Scene, episode: Episode, evidence: Evidence) -> None:
        if (answer := scene.answer) and answer.is_for(DISTRESS, episode.number):
            episode.attended |= answer.says != "approve"
            episode.closed_at = scene.now if answer.closes else None
        if episode.phase is Phase.CALM:
            episode.calm += scene.now - episode.at
            episode.blink_ends = scene.now + BLINK_S
        if evidence.is_distress or episode.phase is Phase.DISTRESSED:
            episode.distress_at = self.distress_at = scene.now
        if evidence.is_distress:
            _note_distress(scene, episode, evidence)
        _count_alarms(scene, episode, evidence.urgent)
        episode.phase, episode.at = transition(episode, scene, evidence), scene.now

    def _end(self, scene: Scene, how: EpisodeEnding) -> None:
        if episode := self.current:
            lasted = round(episode.distress_at - episode.opened, 1)
            scene.turn.emit(EpisodeEnded(lasted, how, tuple(episode.signs), episode=episode.number))
        self.current = None


def transition(episode: Episode, scene: Scene, evidence: Evidence) -> Phase:
    seems = scene.assessment
    if evidence.is_distress:
        return Phase.DISTRESSED
    if evidence.phase is proof.Phase.MAYBE_STRAY:
        # Until it is known to be more than that, it changes nothing.
        return Phase.CALM if episode.phase is Phase.DISTRESSED else episode.phase
    if seems.seen and all(map(seems.relieves, episode.causes)):
        return Phase.CALM
    was_calm = episode.phase in (Phase.CALM, Phase.BLINKED)
    return Phase.BLINKED if was_calm and not scene.turn.wait_until(episode.blink_ends) else Phase.OUT_OF_SIGHT


def _ending(scene: Scene, episode: Episode, evidence: Evidence) -> EpisodeEnding | None:
    turn, timing = scene.turn, scene.timing
    if episode.phase is Phase.CALM and evidence.phase is proof.Phase.NONE:
        return "calm" if turn.wait_until(scene.now + timing.calm_for - episode.calm) else None
    # A carer has closed it, and no distress is seen. Not being seen has an alert of its own.
    if episode.phase is Phase.OUT_OF_SIGHT and episode.closed_at is not None:
        return "out_of_sight" if turn.wait_until(episode.closed_at + timing.attend_within) else None
    return None


def _note_distress(scene: Scene, episode: Episode, evidence: Evidence) -> None:
    episode.calm = 0.0
    episode.causes += [cause for cause in evidence.urgent if cause not in episode.causes]
    if evidence.urgent or not episode.alarms:
        episode.because, episode.instruction = evidence.because, evidence.instruction or episode.instruction
    named = (sign for cause in evidence.causes if not cause.learned for sign in cause.signs)
    seen = (ground for ground in evidence.grounds if scene.assessment.shows(ground))
    episode.signs = list(dict.fromkeys((*episode.signs, *named, *seen)))[:_MOST_SIGNS]


def _count_alarms(scene: Scene, episode: Episode, urgent: list[Cause]) -> None:
    """A carer who is on the way need not hear of each new scream. One who has closed the alert must."""
    if not (urgent or episode.urgent_until):
        return
    pause = scene.timing.calm_for if episode.closed_at is None else BLINK_S
    names, past = [" ".join(cause.signs) for cause in urgent], episode.urgent_until
    if any(name not in past or ((ended := past[name]) is not None and scene.now - ended >= pause) for name in names):
        episode.alarms, episode.closed_at = episode.alarms + 1, None
    episode.urgent_until = {name: scene.now if at is None else at for name, at in past.items()} | dict.fromkeys(names)
