"""Her body: the pose network a few times a second while she moves, and optical flow in between."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from insension_hub.perception import model_files, pictures
from insension_hub.perception.networks import Detection, Detector, Network, sigmoid
from insension_hub.perception.pictures import Picture, Points, Region, direction, distance, rotation

NOSE, LEFT_EYE, RIGHT_EYE, LEFT_EAR, RIGHT_EAR = 0, 2, 5, 7, 8
MOUTH, SHOULDERS, ELBOWS, WRISTS, LITTLE_FINGERS, INDEX_FINGERS = (
    [9, 10],
    [11, 12],
    [13, 14],
    [15, 16],
    [17, 18],
    [19, 20],
)
HIPS, KNEES, ANKLES = [23, 24], [25, 26], [27, 28]
"""Each pair is left, then right."""
LEGS = [*KNEES, *ANKLES]
NARROWEST = 0.022
"""Of the picture. On a blanket or a table's foot, the network's skeleton shrinks to less."""
_FOLLOWED = np.array([*SHOULDERS, *ELBOWS, *WRISTS])
_MOVES_WITH = np.array([*_FOLLOWED, *LITTLE_FINGERS, *INDEX_FINGERS]), np.array([0, 1, 2, 3, 4, 5, 4, 5, 4, 5])


@dataclass(frozen=True)
class Body:
    t: float
    """When the network last ran."""
    points: Points
    world: Points
    """Metres from her hips: right and down in the picture, and away from the camera."""
    visible: Points
    region: Region
    """Where to look next."""

    @cached_property
    def head(self) -> Region:
        points = self.points
        size = max(2.6 * float(np.ptp(points[:11], axis=0).max()), 0.9 * self.span)
        middle = points[[NOSE, LEFT_EAR, RIGHT_EAR]].mean(axis=0)
        return Region(middle[0], middle[1], size, direction(points[RIGHT_EYE], points[LEFT_EYE]))

    @cached_property
    def span(self) -> float:
        """Her shoulders' width in pixels, as if she faced the camera."""
        return self.pixels_a_metre * float(np.linalg.norm(np.subtract(*self.world[SHOULDERS])))

    @cached_property
    def pixels_a_metre(self) -> float:
        upper = [NOSE, *SHOULDERS, *HIPS]
        return float(np.hypot(*self.points[upper].std(axis=0)) / (np.hypot(*self.world[upper, :2].std(axis=0)) + 1e-6))

    @cached_property
    def chest(self) -> Points:
        return np.asarray(self.points[SHOULDERS].mean(axis=0))


class BodyReader:
    def __init__(self) -> None:
        self._finder = Detector("pose_detection.tflite", [(28, 2), (14, 2), (7, 6)])
        self._pose = Network(model_files.PRUNED_POSE)

    def find(self, picture: Picture, where: Region) -> list[Detection]:
        return self._finder.find(picture, where)

    def take(self, picture: Picture, found: Detection) -> Body | None:
        return self.read(picture, _upright(found.keypoints[0], found.keypoints[1]))

    def read(self, picture: Picture, region: Region) -> Body | None:
        raw, presence, world = self._pose.look(picture, region)
        if presence.item() < 0.5:
            return None
        raw, world = raw.reshape(-1, 5), world.reshape(-1, 3)[:33]
        points = region.to_picture(raw[:, :2] / self._pose.side)
        world = np.column_stack([world[:, :2] @ rotation(region.angle).T, world[:, 2]])
        visible = (sigmoid(raw[:33, 3]) > 0.6) & picture.contains(points[:33])
        body = Body(picture.t, points[:33], world, visible, _upright(points[33], points[34]))
        return body if body.span >= NARROWEST * picture.width else None


def carried(body: Body, before: Picture, picture: Picture) -> Body:
    """The shoulders and arms moved along with the picture."""
    if not (shown := body.visible[_FOLLOWED]).any():
        return body
    start = body.points[_FOLLOWED]
    end, found = pictures.follow(before, picture, start[shown], int(np.clip(body.span / 8, 7, 17)) | 1)
    shift = np.zeros_like(start)
    shift[shown] = (end - start[shown]) * found[:, None]
    points, world = body.points.copy(), body.world.copy()
    points[_MOVES_WITH[0]] += shift[_MOVES_WITH[1]]
    world[_MOVES_WITH[0], :2] += shift[_MOVES_WITH[1]] / body.pixels_a_metre
    x, y = body.region.centre + shift[:2].mean(axis=0)
    return replace(body, points=points, world=world, region=replace(body.region, x=x, y=y))


def _upright(hips: Points, crown: Points) -> Region:
    return Region(hips[0], hips[1], max(8.0, 2.5 * distance(hips, crown)), direction(hips, crown) + math.pi / 2)
