"""Finding someone who lies still in a poor picture, in which the pose and face detectors find nobody."""

import math

import numpy as np

from insension_hub.perception.company import Census
from insension_hub.perception.pictures import Image, Picture, Points, Region, Zone

AVERAGED_FRAMES = 12
SURE = 0.55
LARGEST_SHARE = 0.5
"""A box that fills more of the view is the bed."""


class SleeperFinder:
    """It averages the noise out of still frames, restores their contrast, and looks at the zone from each side."""

    def __init__(self, census: Census, zone: Zone) -> None:
        self._census, self._zone = census, zone
        self._sum: Image | None = None
        self._frames = 0

    def start_again(self) -> None:
        self._sum, self._frames = None, 0

    def has_enough(self, picture: Picture) -> bool:
        """Add a still frame."""
        self._sum = picture.rgb.astype(np.uint16) if self._sum is None else self._sum + picture.rgb
        self._frames += 1
        return self._frames >= AVERAGED_FRAMES

    def find(self, picture: Picture) -> Points | None:
        """Her box's corners."""
        restored = self._restored(picture)
        self.start_again()
        sides = [Region.of(picture, self._zone, turn * math.pi / 2) for turn in range(4)]
        found = [(*best, side) for side in sides if (best := self._census.person_in_the_middle(restored, side))]
        found = [each for each in found if np.ptp(each[1], axis=0).prod() < LARGEST_SHARE]
        if not found:
            return None
        score, box, side = max(found, key=lambda each: each[0])
        corners = side.to_picture(box)
        x, y = corners.mean(axis=0)
        close = Region(x, y, 1.1 * float(np.ptp(corners, axis=0).max()), side.angle)
        # A fold or a shadow looks like a person from one view, and seldom from three.
        others = [self._census.person_in_the_middle(restored, *view) for view in ((side, True), (close, False))]
        return corners if (score + sum(each[0] for each in others if each)) / 3 >= SURE else None

    def _restored(self, picture: Picture) -> Image:
        assert self._sum is not None
        left, top, right, bottom = np.multiply(self._zone, (picture.width, picture.height) * 2).astype(int)
        darkest, brightest = np.percentile(self._sum[top : bottom + 1 : 2, left : right + 1 : 2], [1, 99])
        return np.asarray(np.clip((self._sum - darkest) * (240 / max(brightest - darkest, 100)), 0, 255), np.uint8)
