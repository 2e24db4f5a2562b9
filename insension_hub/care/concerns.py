"""What needs a person right now, read off the stages before the alerts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from insension_hub.care import dependencies, episodes, sight
from insension_hub.care.episodes import Episode
from insension_hub.care.faults import BROKER, TEST, Faults
from insension_hub.care.helping import Attempt
from insension_hub.care.requests import Request
from insension_hub.care.scene import DISTRESS, NOT_SEEN, REQUEST, SETTLE_S, Scene
from insension_hub.care.sight import Sight
from insension_hub.messages.phrases import Phrase, joined, phrase, verbatim
from insension_hub.messages.words import HOUR, AlertKind
from insension_hub.recognition.sounds import is_heard

GIVE_WAY_S = 0.1
"""A roommate whose camera shows that the sound is hers may be about to call."""


@dataclass(slots=True)
class Concern:
    subject: str
    occasion: int
    """The number of the episode, request or fault. The same subject may come up again and again."""
    kind: AlertKind
    is_due: bool = True
    """False while something else is being tried first."""
    is_showing: bool = True
    returns: bool = False
    """It follows the last occasion within `attend_within`."""
    is_dormant: bool = False
    """It stands, but nobody is to be called about it at the moment."""
    alarms: int = 0
    text: Phrase | None = None
    """What the push says after, or for a fault instead of, the usual sentence."""
    names: Phrase | None = None
    """Who it may be, if that is more than her alone."""
    offer: str | None = None
    because: tuple[str, ...] = ()
    instruction: str | None = None
    found_before: str | None = None
    told_when_observing: bool = True
    covered_by: str | None = None
    """The subject of another alert that tells of this too."""
    shared_as: str | None = None
    """Residents with the same word here and the same first carer make one alert."""
    is_her_own: bool = False
    """Her alert may stand for a roommate's, and a roommate's never stands for hers."""
    claim_lasts: float | None = None
    only_to: str | None = None


def distress(scene: Scene, episode: Episode, attempt: Attempt, *, has_failed: bool) -> Concern:
    concern = Concern(
        DISTRESS,
        episode.number,
        "displeasure",
        is_showing=episode.phase is episodes.Phase.DISTRESSED,
        returns=episode.returns,
        alarms=episode.alarms,
        because=episode.because,
        instruction=episode.instruction,
        found_before=attempt.found_before,
        told_when_observing=attempt.response is not None,
    )
    _say_whose(scene, concern, urgent=bool(episode.alarms))
    if episode.alarms:
        concern.kind, concern.told_when_observing = "urgent", True
        return concern
    concern.offer, concern.text = attempt.offer, verbatim(attempt.asks) if attempt.asks else concern.text
    not_calm = episode.phase in (episodes.Phase.DISTRESSED, episodes.Phase.OUT_OF_SIGHT)
    unaided = attempt.response is None or has_failed or episode.is_third
    overdue = not_calm and (unaided or scene.turn.wait_until(attempt.at + scene.timing.try_for))
    being_done = episode.attended or bool(attempt.asks and attempt.command and attempt.at > episode.opened)
    if (attempt.offer or attempt.asks) and (being_done or not overdue):
        concern.kind = "suggestion"
    else:
        concern.is_due = overdue and not being_done
    if concern.names and not scene.turn.wait_until(episode.opened + _give_way_for(scene)):
        concern.is_due = False
    if concern.kind == "suggestion" or not concern.is_due:
        concern.shared_as = None
    return concern


def _give_way_for(scene: Scene) -> float:
    """Roommates take turns, so that the same one tells of a sound whatever order their messages come in."""
    return GIVE_WAY_S * (1 + sorted(scene.room.room.residents).index(scene.turn.resident) / 10)


def _say_whose(scene: Scene, concern: Concern, *, urgent: bool) -> None:
    """A microphone cannot tell who is calling. A camera that sees her distress too can."""
    room, by_ear_alone = scene.room.room, is_heard(concern.because)
    if by_ear_alone and scene.room.others:
        concern.text = phrase("Others are in the room, so the sound may be theirs.")
    if len(room.residents) > 1 and any(is_heard([sign]) for sign in concern.because):
        concern.shared_as, concern.is_her_own = f"{'urgent ' * urgent}sound in {room.name}", not by_ear_alone
        if by_ear_alone:
            concern.names = _any_of(rules.name for rules in room.residents.values())


def _any_of(names: Iterable[str]) -> Phrase:
    *others, last = sorted(names)
    return phrase("{names} or {name}", names=", ".join(others), name=last)


def request(scene: Scene, asked: Request, attempt: Attempt, *, has_failed: bool) -> Concern:
    """One that the hub has met calls a carer only if she goes on asking for `attend_within`."""
    is_met = attempt.command is not None and not has_failed
    goes_on = asked.is_showing and (not is_met or scene.turn.wait_until(attempt.at + scene.timing.attend_within))
    return Concern(
        REQUEST,
        asked.number,
        "request",
        is_due=asked.has_lasted and goes_on,
        is_showing=asked.is_showing,
        returns=asked.returns and asked.has_lasted and not is_met,
        text=verbatim(attempt.asks) if attempt.asks else None,
        offer=attempt.offer,
        because=asked.because,
        instruction=asked.instruction,
        told_when_observing=False,
    )


def not_working(scene: Scene, seen: Sight, faults: Faults) -> Iterator[Concern]:
    """A lost broker explains that she is not seen, and that she is not seen covers what has fallen silent."""
    due = {cause: fault for cause, fault in faults.active.items() if scene.turn.wait_until(fault.due)}
    if scene.watched_since is not None:
        scene.turn.wait_until(scene.watched_since + SETTLE_S)
    is_lost, covered = seen.phase is sight.Phase.LOST, (dependencies.SOURCE, dependencies.SIGNS)
    concerns = [
        Concern(
            cause,
            fault.number,
            "fault",
            is_dormant=fault.is_dormant,
            text=fault.message,
            because=fault.lacking,
            covered_by=NOT_SEEN if is_lost and cause.startswith(covered) else None,
            shared_as=None if cause.startswith(TEST) else cause,
            claim_lasts=HOUR,
            only_to=cause.removeprefix(TEST) if cause.startswith(TEST) else None,
        )
        for cause, fault in due.items()
    ]
    yield from (concern for concern in concerns if not concern.covered_by)
    if is_lost:
        known = [concern.text for concern in concerns if concern.covered_by and concern.text]
        together = scene.switchboard.unseen_with(scene.turn.resident)
        told_by = next(iter(together), scene.turn.resident)
        yield Concern(
            NOT_SEEN,
            seen.losses,
            "not_seen",
            is_dormant=not scene.is_settled and scene.now != seen.since,
            text=joined(known[:2]) if known else None,
            names=_any_of(each.name for each in together.values()) if len(together) > 1 else None,
            covered_by=BROKER if BROKER in due else None if told_by == scene.turn.resident else f"{NOT_SEEN} {told_by}",
        )
    yield from (concern for concern in concerns if concern.covered_by)
