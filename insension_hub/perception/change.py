"""The gate: which parts of the picture have changed since each job last looked."""

import math
from collections.abc import Callable

import numpy as np

from insension_hub.perception import pictures
from insension_hub.perception.pictures import Image, Picture, Points

_CELLS_ACROSS = 80


class Change:
    def __init__(self, picture: Picture) -> None:
        self.shrink = 2 ** max(1, round(math.log2(picture.width / _CELLS_ACROSS)))
        self.now = pictures.thumbnail(picture.grey, self.shrink)
        self._gain = picture.gain
        self._seen: dict[str, tuple[float, Image]] = {}

    def update(self, picture: Picture) -> None:
        self.now, self._gain = pictures.thumbnail(picture.grey, self.shrink), picture.gain

    def mark(self, job: str, t: float) -> None:
        self._seen[job] = (t, self.now)

    def age(self, job: str, t: float) -> float:
        return t - self._seen[job][0] + 0.01 if job in self._seen else math.inf

    def as_marked(self, job: str) -> Image:
        return self._seen[job][1] if job in self._seen else self.now

    def cells(self, job: str) -> Image:
        return (
            pictures.changed_cells(self._seen[job][1], self.now, self._gain)
            if job in self._seen
            else np.ones(self.now.shape, bool)
        )

    def box(self, points: Points, margin: float) -> tuple[slice, slice]:
        low = np.maximum((points.min(axis=0) - margin) // self.shrink, 0).astype(int)
        high = np.maximum((points.max(axis=0) + margin) // self.shrink + 1, 0).astype(int)
        return slice(low[1], high[1]), slice(low[0], high[0])

    def due(self, job: str, t: float, every: dict[str, float], measure: Callable[[Image], float]) -> bool:
        age = self.age(job, t)
        if age < every["moving"]:
            return False
        changed = measure(self.cells(job))
        return age >= every["moving" if changed > 0.03 else "stirring" if changed > 0 else "still"]


def share(cells: Image) -> float:
    return np.count_nonzero(cells) / max(1, cells.size)
