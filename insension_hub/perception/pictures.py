"""Pictures, the square regions that networks look at, and the gate that tells when a region has changed."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
Points = NDArray[Any]
Zone = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the picture."""

WELL_LIT = 190
MOST_GAIN = 8.0
FAINTEST_CHANGE = 6.0
"""Grey levels, in a well-lit picture."""
TIMES_NOISE = 7.0

cv2.setNumThreads(1)


class Picture:
    """Colour costs more than grey, so it is made only when a network asks for it."""

    def __init__(self, t: float, grey: Image, colour: Callable[[], Image], *, key: bool = False) -> None:
        self.t, self.grey, self._colour = t, grey, colour
        self.key = key
        """It was encoded on its own, and not as a change to another picture."""
        self.height, self.width = grey.shape

    @cached_property
    def rgb(self) -> Image:
        return self._colour()

    @cached_property
    def brightness(self) -> float:
        sample = self.grey[:: max(1, self.height // 16), :: max(1, self.width // 16)].flatten()
        sample.partition(len(sample) * 19 // 20)
        return float(sample[len(sample) * 19 // 20])

    @property
    def gain(self) -> float:
        """What brings a dim picture up to what the networks were trained on."""
        return 1.0 if self.brightness > 0.7 * WELL_LIT else min(MOST_GAIN, WELL_LIT / (self.brightness + 1))

    def contains(self, points: Points) -> NDArray[np.bool_]:
        return np.asarray((points >= 0).all(axis=-1) & (points[..., 0] < self.width) & (points[..., 1] < self.height))

    def in_zone(self, point: Points, zone: Zone | None) -> bool:
        return zone is None or bool(
            zone[0] <= point[0] / self.width <= zone[2] and zone[1] <= point[1] / self.height <= zone[3]
        )


@dataclass(frozen=True)
class Region:
    """A square in the picture. `angle` is that of its top edge, in radians."""

    x: float
    y: float
    size: float
    angle: float = 0.0

    @classmethod
    def around(cls, points: Points, angle: float, margin: float) -> "Region":
        level = points[:, :2] @ rotation(angle)
        low, high = level.min(axis=0), level.max(axis=0)
        x, y = rotation(angle) @ (low + high) / 2
        return cls(float(x), float(y), max(8.0, margin * float((high - low).max())), angle)

    @classmethod
    def of(cls, picture: Picture, zone: Zone | None, angle: float = 0.0) -> "Region":
        left, top, right, bottom = np.multiply(zone or (0, 0, 1, 1), (picture.width, picture.height) * 2).tolist()
        return cls(
            (left + right) / 2, (top + bottom) / 2, max(right - left, bottom - top) * (1.2 if zone else 1), angle
        )

    @property
    def centre(self) -> Points:
        return np.array([self.x, self.y])

    def to_picture(self, points: Points) -> Points:
        """From shares of the square's side to pixels."""
        return np.asarray((points - 0.5) * self.size @ rotation(self.angle).T + self.centre)

    def moved(self, motion: Points) -> "Region":
        """By a 2 by 3 similarity transform."""
        x, y = motion @ (self.x, self.y, 1)
        scale, turn = math.hypot(motion[0, 0], motion[1, 0]), math.atan2(motion[1, 0], motion[0, 0])
        return Region(float(x), float(y), self.size * scale, self.angle + turn)

    def cut(self, image: Image, side: int, border: int = cv2.BORDER_CONSTANT) -> Image:
        turn = rotation(self.angle) * (self.size / side)
        matrix = np.column_stack([turn, self.centre - turn @ (side / 2, side / 2)])
        return cv2.warpAffine(
            image, matrix, (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=border
        )


def rotation(angle: float) -> Points:
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


def direction(start: Points, end: Points) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])


def distance(one: Points, other: Points) -> float:
    return math.hypot(one[0] - other[0], one[1] - other[1])


def changed_cells(before: Image, after: Image, gain: float, faintest: float = FAINTEST_CHANGE) -> NDArray[np.bool_]:
    """The cells of two thumbnails that differ by more than the sensor's noise, which the median cell measures."""
    difference = cv2.absdiff(before, after)
    sample = difference.ravel()[::3]
    noise = min(float(np.partition(sample, len(sample) // 2)[len(sample) // 2]), faintest / 2)
    return np.asarray(difference > max(faintest / math.sqrt(gain), TIMES_NOISE * noise))


def thumbnail(image: Image, shrink: int) -> Image:
    """Each cell is the mean of a square of pixels, which averages their noise away."""
    height, width = image.shape[0] // shrink, image.shape[1] // shrink
    small = image[: height * shrink, : width * shrink]
    while shrink % 2 == 0 and shrink > 2:
        small, shrink = cv2.resize(small, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), shrink // 2
    return cv2.resize(small.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA)


def follow(before: Picture, after: Picture, points: Points, reach: int) -> tuple[Points, NDArray[np.bool_]]:
    """Optical flow for a few points, on just the part of the picture around them."""
    low = np.maximum(points.min(axis=0) - 4 * reach, 0).astype(int)
    high = np.maximum(points.max(axis=0) + 4 * reach, low + 1).astype(int)
    part = (slice(low[1], high[1]), slice(low[0], high[0]))
    old, new = before.grey[part], after.grey[part]
    if old.shape != new.shape or min(old.shape) <= reach:
        return points, np.zeros(len(points), bool)
    start = (points - low).astype(np.float32)
    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        old, new, start, start.copy(), winSize=(reach, reach), maxLevel=2, criteria=criteria
    )
    return moved + low, found.ravel() > 0
