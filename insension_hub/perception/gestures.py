"""From landmarks to signs in plain words. A sign whose parts cannot be seen is left out, never set to zero."""

import math
from collections import deque
from collections.abc import Mapping
from typing import Any

import numpy as np

from insension_hub.perception import body as parts
from insension_hub.perception import face as mesh
from insension_hub.perception.body import Body
from insension_hub.perception.face import BLENDSHAPES, Face
from insension_hub.perception.own_range import OwnRange
from insension_hub.perception.pictures import Picture, Points, direction, distance
from insension_hub.perception.tracking import View

FACE_SIGNS = {
    # sign: the blendshapes that it averages, and their usual full strength
    "smile": (("mouth_smile",), 0.9),
    "frown": (("brow_down",), 0.5),
    "brows_raised": (("brow_inner_up", "brow_outer_up"), 0.8),
    "eyes_closed": (("eye_blink",), 1.0),
    "eyes_wide": (("eye_wide",), 0.4),
    "mouth_open": (("jaw_open",), 0.4),
    "mouth_corners_down": (("mouth_frown",), 0.3),
    "lips_pressed": (("mouth_press", "mouth_roll"), 0.6),
    "lips_pursed": (("mouth_pucker",), 1.0),
    "grimace": (("mouth_stretch",), 0.5),
    "gaze_up": (("eye_look_up",), 0.8),
    "gaze_down": (("eye_look_down",), 1.0),
    "gaze_left": (("eye_look_out_left", "eye_look_in_right"), 0.9),
    "gaze_right": (("eye_look_out_right", "eye_look_in_left"), 0.9),
}
_MIX = np.array([[name.startswith(shapes) for name in BLENDSHAPES] for shapes, _ in FACE_SIGNS.values()], float)
_MIX /= _MIX.sum(axis=1, keepdims=True)
_COARSE = ("smile", "mouth_open")
"""All that a face under `READABLE_PX` wide can show."""
SMALLEST_PX, READABLE_PX, BEST_PX = 24, 40, 100
_JOINTS = {
    "shoulder": parts.SHOULDERS,
    "elbow": parts.ELBOWS,
    "wrist": parts.WRISTS,
    "hip": parts.HIPS,
    "knee": parts.KNEES,
}
_LONGEST_S = 6.0


def ramp(value: float, none: float, full: float) -> float:
    return min(1.0, max(0.0, (value - none) / (full - none)))


class Swings:
    """Counts how often a quantity has turned back by at least `size`, which is what nodding and rocking are."""

    def __init__(self, size: float, within: float) -> None:
        self._size, self._within = size, within
        self._turns: deque[float] = deque(maxlen=16)
        self._low = self._high = 0.0
        self._way = 0
        self._last = -math.inf

    @property
    def steady(self) -> bool:
        """Whether the last swings took about as long as each other."""
        turns = list(self._turns)[-5:]
        rounds = [later - earlier for earlier, later in zip(turns, turns[2:], strict=False)]
        return len(rounds) > 1 and min(rounds) > 0.7 * max(rounds)

    def count(self, value: float, t: float) -> int:
        if t - self._last > 1:
            self._low, self._high, self._way = value, value, 0
        self._low, self._high, self._last = min(self._low, value), max(self._high, value), t
        rose, fell = value - self._low >= self._size, self._high - value >= self._size
        if (rose and self._way <= 0) or (fell and self._way >= 0):
            self._low, self._high, self._way = value, value, 1 if rose and self._way <= 0 else -1
            self._turns.append(t)
        return sum(t - at <= self._within for at in self._turns)


class Gestures:
    def __init__(self, saved_range: Mapping[str, list[float]] | None = None) -> None:
        self.range = OwnRange({name: full for name, (_, full) in FACE_SIGNS.items()}, saved_range)
        self._shake, self._nod = Swings(9, 1.8), Swings(7, 1.8)
        self._rock = (Swings(0.05, _LONGEST_S), Swings(0.05, _LONGEST_S))
        self._sway = np.zeros(2)
        self._beat, self._swell = Swings(0.03, _LONGEST_S), 0.0
        self._place: tuple[bool, Points] | None = None
        self._clap = Swings(0.25, 2.0)
        self._motion: deque[tuple[float, float]] = deque()
        self._t: float | None = None
        self._posture: tuple[Body, dict[str, float], float | None, dict[str, list[float]]] | None = None
        self._shapes: tuple[float, dict[str, float]] = (math.nan, {})

    def read(self, picture: Picture, view: View, *, zoned: bool) -> dict[str, Any]:
        """The `signals`, `features` and `joints` of a message."""
        elapsed, self._t = min(1.0, max(0.0, picture.t - (picture.t if self._t is None else self._t))), picture.t
        if view.out_of_zone:
            return {"signals": {"out_of_zone": 1.0}}
        if view.body is None and view.face is None and not view.covered:
            self._motion.clear()
            return {}
        signs = self._moving(picture.t, view.motion) | ({"out_of_zone": 0.0} if zoned else {}) | _hands(picture, view)
        signs["under_covers"] = view.covered
        message: dict[str, Any] = {}
        if view.covered:
            signs["rocking"] = self._rhythm(picture.t, view.motion)
            message["features"] = {"movement": round(view.motion, 3)}
        if (face := view.face) and face.width >= SMALLEST_PX:
            shown = self.range.scale(_MIX @ face.shapes, elapsed)
            signs |= shown if face.width >= READABLE_PX else {name: shown[name] for name in _COARSE}
            signs |= self._head(picture.t, face, view.body)
            if self._shapes[0] != face.t:
                self._shapes = (
                    face.t,
                    dict(zip(BLENDSHAPES, face.shapes.astype(float).round(3).tolist(), strict=True)),
                )
            message["features"] = self._shapes[1] if face.width >= READABLE_PX else {}
        if (body := view.body) and body.visible[parts.SHOULDERS].all():
            if self._posture is None or self._posture[0] is not body:
                self._posture = (body, *_posture(picture, body), _joints(body))
            _, held, gap, message["joints"] = self._posture
            signs |= held | {"rocking": self._rocking(picture.t, body, view.face)}
            if gap is not None:
                signs["clap"] = ramp(self._clap.count(gap, picture.t), 2, 5)
        return {"signals": {name: round(float(value), 3) for name, value in signs.items()}, **message}

    def _rocking(self, t: float, body: Body, face: Face | None) -> float:
        """A steady to and fro of five centimetres or more.

        The face is followed more closely than the shoulders are.
        """
        place = face.region.centre if face else body.chest
        if self._place and self._place[0] == bool(face):
            self._sway += (place - self._place[1]) / body.pixels_a_metre
        self._place = (bool(face), place)
        return max(
            ramp(swings.count(way, t), 3, 6) * swings.steady for swings, way in zip(self._rock, self._sway, strict=True)
        )

    def _rhythm(self, t: float, motion: float) -> float:
        """Movement that swells and fades twice in each to and fro."""
        self._swell += (motion - self._swell) / 2
        return ramp(self._beat.count(self._swell, t), 6, 12) * self._beat.steady

    def _moving(self, t: float, motion: float) -> dict[str, float]:
        self._motion.append((t, motion))
        while self._motion[0][0] < t - 3:
            self._motion.popleft()
        shares = [share for _, share in self._motion]
        return {
            "restless": ramp(sum(shares) / max(20, len(shares)), 0.04, 0.2),
            "still": 1 - ramp(max(shares), 0.002, 0.02),
        }

    def _head(self, t: float, face: Face, body: Body | None) -> dict[str, float]:
        shakes, nods = self._shake.count(face.yaw, t), self._nod.count(face.pitch, t)
        signs = {"head_shake": ramp(shakes, 1, 4) * (shakes >= nods), "head_nod": ramp(nods, 1, 4) * (nods > shakes)}
        facing = 0.0
        if body and body.visible[parts.SHOULDERS].all():
            across = np.subtract(*body.world[parts.SHOULDERS])
            # The depth of the shoulders is rough, so only a clear turn of the body is taken off.
            facing = math.degrees(math.atan2(across[2], math.hypot(across[0], across[1])))
            facing *= abs(facing) > 25
            tilt = face.region.angle - direction(*body.points[parts.SHOULDERS[::-1]])
            if not facing:
                signs["head_tilt"] = ramp(abs(math.degrees(math.remainder(tilt, math.tau))), 5, 25)
        return signs | {"head_turn": ramp(abs(face.yaw - facing), 8, 32)}


def _posture(picture: Picture, body: Body) -> tuple[dict[str, float], float | None]:
    """The signs that one pose shows, and the gap between her hands if that is known."""
    world, visible, span = body.world, body.visible, body.span
    chest = world[parts.SHOULDERS].mean(axis=0)
    trunk = chest - world[parts.HIPS].mean(axis=0)
    up = _unit(trunk[:2])
    seen, signs = visible[parts.WRISTS], {}
    # A hand outside the picture, below her shoulders, is known not to be raised. One under a blanket is unknown.
    heights = (body.points[parts.WRISTS] - body.chest) @ up / span
    known = seen | (~picture.contains(body.points[parts.WRISTS]) & (heights < -0.6))
    over_elbow = (body.points[parts.WRISTS] - body.points[parts.ELBOWS]) @ up / span
    raised = [
        min(ramp(h, -1.0, -0.6), ramp(e, -0.1, 0.2)) * s for h, e, s in zip(heights, over_elbow, seen, strict=True)
    ]
    arms = world[parts.WRISTS] - world[parts.SHOULDERS]
    bent = np.linalg.norm(world[parts.ELBOWS] - world[parts.SHOULDERS], axis=1) + np.linalg.norm(
        world[parts.WRISTS] - world[parts.ELBOWS], axis=1
    )
    reaching = [
        min(ramp(np.linalg.norm(arm) / length, 0.82, 0.96), ramp(float(_unit(arm) @ _unit(trunk)), -0.7, -0.3)) * s
        for arm, length, s in zip(arms, bent, seen, strict=True)
    ]
    lifted = [ramp(height, -0.1, 0.3) * s for height, s in zip(heights, seen, strict=True)]
    for name, sides in (("hand_raised", raised), ("arm_raised", lifted), ("reach", reaching)):
        if known.all() or max(sides) >= 0.5:
            signs[name] = max(sides)
    if known.all():
        signs["both_hands_raised"] = min(raised)
    if visible[parts.HIPS].all():
        signs["arch_back"] = _arching(world, trunk)
    gap = min(0.9, distance(*body.points[parts.INDEX_FINGERS]) / span) if seen.all() else 0.9
    return signs, gap if known.all() else None


def _unit(vector: Points) -> Points:
    return np.asarray(vector / (math.sqrt(vector @ vector) + 1e-9))


def _arching(world: Points, trunk: Points) -> float:
    """The head thrown back behind the line of the trunk. The spine itself has no landmarks."""
    forward = _unit(np.cross(trunk, np.subtract(*world[parts.SHOULDERS[::-1]])))
    ears = world[[parts.LEFT_EAR, parts.RIGHT_EAR]].mean(axis=0)
    chin_up = float(_unit(world[parts.NOSE] - ears) @ _unit(trunk))
    neck_back = -float(_unit(ears - world[parts.SHOULDERS].mean(axis=0)) @ forward)
    return min(ramp(chin_up, 0.3, 0.8), ramp(neck_back, -0.3, 0.1))


def _hands(picture: Picture, view: View) -> dict[str, float]:
    signs = {}
    if view.hands:
        openness = [hand.openness for hand in view.hands]
        signs = {"fist": ramp(min(openness), 0.5, 0.1), "open_hand": ramp(max(openness), 0.5, 0.9)}
    body, face = view.body, view.face
    fingers = [hand.points for hand in view.hands if body is None or picture.t - hand.t < 0.35 or not view.motion]
    if body:
        fingers += [
            body.points[[w, i]] for w, i in zip(parts.WRISTS, parts.INDEX_FINGERS, strict=True) if body.visible[w]
        ]
    if face:
        middle, mouth, width = face.region.centre, face.points[mesh.MOUTH], face.width
    elif body and body.visible[parts.NOSE]:
        middle, mouth, width = body.head.centre, body.points[parts.MOUTH].mean(axis=0), 0.5 * body.span
    else:
        return signs
    if fingers or face:
        points = np.concatenate(fingers) if fingers else np.full((1, 2), 1e6)
        to_face, to_mouth = (float(np.hypot(*(points - place).T).min()) / width for place in (middle, mouth))
        signs |= {"hand_to_face": ramp(to_face, 1.0, 0.5), "hand_to_mouth": ramp(to_mouth, 0.6, 0.2)}
    return signs


def _joints(body: Body) -> dict[str, list[float]]:
    """In metres: x to her right, y forward and z up, when she faces the camera."""
    world, visible = -body.world[:, [0, 2, 1]], body.visible
    found = {
        f"{side}_{name}": world[i]
        for name, pair in _JOINTS.items()
        for side, i in zip(("left", "right"), pair, strict=True)
        if visible[i]
    }
    found["neck"] = world[parts.SHOULDERS].mean(axis=0)
    if visible[parts.HIPS].all():
        found["pelvis"] = world[parts.HIPS].mean(axis=0)
    if visible[parts.NOSE]:
        head = (world[parts.LEFT_EAR] + world[parts.RIGHT_EAR]) / 2
        found |= {"head": head, "head_front": world[parts.NOSE], "head_back": 2 * head - world[parts.NOSE]}
    return dict(zip(found, np.array(list(found.values()), float).round(3).tolist(), strict=True))
