"""Who is called next, and when. Every ladder ends at a person."""

from collections.abc import Collection

from insension_hub.care.scene import Scene
from insension_hub.messages.words import DAY, HOUR, MINUTE, AlertKind
from insension_hub.retry import doubled
from insension_hub.rules.parts import Carer

NOT_SEEN_AGAIN_S = 10 * MINUTE
_LONGEST_GAP: dict[AlertKind, float] = {"urgent": 30 * MINUTE, "fault": DAY}


def on_duty(scene: Scene, kind: AlertKind, *, repeating: bool = False) -> list[Carer]:
    """Those in the room, then those on duty. If no person is among them, it is everyone who takes this kind."""
    in_room, able = scene.room.carers_in_room, _able(scene, kind, repeating=repeating)
    rota, team, wall = scene.switchboard.rota, scene.rules.carers, scene.turn.wall
    there = [carer for carer in able if carer.name in in_room or rota.has_on_duty(carer, team, wall, scene.room.holds)]
    if not any(carer.is_a_person for carer in there):
        there = [carer for carer in able if carer.is_a_person or carer in there]
    return sorted(there, key=lambda carer: carer.name not in in_room)


def first_phone(scene: Scene, kind: AlertKind) -> str:
    return next((carer.reached_by for carer in on_duty(scene, kind) if carer.is_a_person), "")


def first_rung(scene: Scene, kind: AlertKind, called: Collection[str]) -> list[Carer]:
    """The first in line, who may have just come in, and whoever has been called before and so hears of the change."""
    ladder = on_duty(scene, kind)
    first = _up_to_a_person(ladder)
    return [carer for carer in ladder if carer in first or carer.name in called]


def next_rung(scene: Scene, kind: AlertKind, called: Collection[str]) -> list[Carer]:
    """Empty once everyone on duty has been called."""
    ladder = [] if kind == "not_seen" else on_duty(scene, kind)
    rung = _up_to_a_person([carer for carer in ladder if carer.name not in called])
    return rung if any(carer.is_a_person for carer in rung) else []


def top_rung(scene: Scene, kind: AlertKind) -> list[Carer]:
    """All on duty, and for an urgent alert the people who are off duty too."""
    ladder = on_duty(scene, kind, repeating=True)
    off_duty = _able(scene, kind, repeating=True) if kind == "urgent" else []
    return [*ladder, *(carer for carer in off_duty if carer.is_a_person and carer not in ladder)]


def gap(scene: Scene, kind: AlertKind, rounds: int) -> float:
    """How long to wait for an answer, after this many rounds of calling everyone."""
    if kind == "not_seen":
        return HOUR if rounds else NOT_SEEN_AGAIN_S
    first = max(HOUR, scene.timing.escalate_after) if kind == "fault" else scene.timing.escalate_after
    return doubled(first, rounds, _LONGEST_GAP.get(kind, HOUR))


def _able(scene: Scene, kind: AlertKind, *, repeating: bool) -> list[Carer]:
    """A new urgent call is always tried, whatever a phone has left of its daily pushes."""
    turn, urgent = scene.turn, kind == "urgent"
    return [
        carer
        for carer in scene.rules.takers(kind, turn.local_time.date())
        if (urgent and not repeating)
        or scene.switchboard.may_push(carer.reached_by, turn.resident, turn.wall, urgent=urgent)
    ]


def _up_to_a_person(carers: list[Carer]) -> list[Carer]:
    return carers[: next((place + 1 for place, carer in enumerate(carers) if carer.is_a_person), None)]
