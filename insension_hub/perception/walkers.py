"""People who have been seen walking, and so are not she. They are known by their tracks, never by their faces."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from insension_hub.messages.words import MINUTE
from insension_hub.perception import body as parts
from insension_hub.perception.body import Body, BodyReader
from insension_hub.perception.change import Change, share
from insension_hub.perception.networks import Detection
from insension_hub.perception.pictures import Picture, Points, distance

UPRIGHT, LYING = math.radians(30), math.radians(60)
STEP_M, STEP_WITHIN_S, SWAY_M = 0.3, 2.5, 0.1
STRIDING_M, STANDING_M = 0.18, 0.3
"""How far the knees are below the hips. In a wheelchair they are about level."""
ARRIVING_S, STANDING_S, LONGEST_DOUBT_S = 1.5, 2.5, 10.0
"""For how long someone new is watched before being taken for her. Seen from the foot of the bed, she seems to stand."""
FOLLOW_EVERY_S = {"moving": 0.3, "stirring": 2.0, "still": 20.0}
BACK_WITHIN_S, REMEMBERED_S, LYING_S = 5.0, 10 * MINUTE, 10.0
MOST_WALKERS = 4


def lean(body: Body) -> float:
    across, down = body.chest - body.points[parts.HIPS].mean(axis=0)
    return abs(math.atan2(across, -down))


def _thighs(body: Body) -> Points:
    return np.asarray(body.world[parts.KNEES, 1] - body.world[parts.HIPS, 1])


class Gait:
    """How the one who is being followed has moved."""

    def __init__(self, found_at: float, *, arrived: bool) -> None:
        self._found_at = self._moved_at = found_at
        self._arrived = arrived
        self._poses: deque[Body] = deque()

    def walks(self, body: Body) -> bool:
        if self._poses and self._poses[-1].t == body.t:
            return False
        self._poses.append(body)
        while self._poses[0].t < body.t - STEP_WITHIN_S:
            self._poses.popleft()
        if len(self._poses) > 1 and _travelled(self._poses[-2], body) > SWAY_M:
            self._moved_at = body.t
        # Someone who comes in is often seen from above, or only from the waist up.
        on_legs = [pose for pose in self._poses if (_strides(pose) if self._arrived else _stands(pose))]
        return any(_travelled(pose, on_legs[-1]) > STEP_M for pose in on_legs)

    def is_in_doubt(self, body: Body | None, t: float, *, has_face: bool) -> bool:
        if not self._arrived:
            return t - self._found_at < STANDING_S and body is not None and _stands(body)
        if self._moved_at == self._found_at and body and not has_face and lean(body) < LYING:
            return True  # What turns up without moving, and has no face, is furniture.
        unsettled = t - self._moved_at < ARRIVING_S or (body is not None and _strides(body))
        return t - self._found_at < LONGEST_DOUBT_S and unsettled


def _travelled(earlier: Body, later: Body) -> float:
    return distance(*(pose.points[parts.HIPS].mean(axis=0) for pose in (earlier, later))) / later.pixels_a_metre


def _strides(body: Body) -> bool:
    return bool(lean(body) < 1.5 * UPRIGHT and body.visible[parts.HIPS].any() and _thighs(body).mean() > STRIDING_M)


def _stands(body: Body) -> bool:
    return bool(lean(body) < UPRIGHT and body.visible[parts.LEGS].any() and _thighs(body).min() > STANDING_M)


@dataclass
class Walker:
    body: Body
    upright_at: float
    lost_at: float | None = None


class Walkers:
    def __init__(self, reader: BodyReader | None) -> None:
        self._reader = reader
        self._walkers: list[Walker] = []

    @property
    def in_view(self) -> list[Body]:
        return [walker.body for walker in self._walkers if walker.lost_at is None]

    def add(self, body: Body) -> None:
        self._walkers = [*self._walkers[1 - MOST_WALKERS :], Walker(body, body.t)]

    def follow(self, picture: Picture, change: Change) -> None:
        for number, walker in enumerate(self._walkers):
            box, job = change.box(walker.body.points, 0.5 * walker.body.span), f"walker {number}"
            if walker.lost_at is None and change.due(job, picture.t, FOLLOW_EVERY_S, lambda cells: share(cells[box])):  # noqa: B023
                change.mark(job, picture.t)
                body = self._reader.read(picture, walker.body.region) if self._reader else None
                walker.body, walker.lost_at = body or walker.body, None if body else picture.t
                walker.upright_at = picture.t if lean(walker.body) < LYING else walker.upright_at
        # A track that lies down has slipped onto her, or is she, who was carried in.
        self._walkers = [
            walker
            for walker in self._walkers
            if walker.body.t - walker.upright_at < LYING_S and picture.t - (walker.lost_at or picture.t) < REMEMBERED_S
        ]

    def is_one(self, found: Detection) -> bool:
        return any(distance(found.centre, body.head.centre) < 0.8 * body.head.size for body in self.in_view)

    def take_back(self, body: Body, picture: Picture) -> bool:
        """Whether someone who has just been found is a walker who was lost a moment ago, or at that spot."""
        for walker in self._walkers:
            if walker.lost_at is None:
                if distance(body.chest, walker.body.chest) < 0.7 * walker.body.span:
                    return True
                continue
            there = distance(body.chest, walker.body.chest) < 1.5 * walker.body.span
            if lean(body) < LYING and (there or picture.t - walker.lost_at < BACK_WITHIN_S):
                walker.body, walker.upright_at, walker.lost_at = body, body.t, None
                return True
        return False
