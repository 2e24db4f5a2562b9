"""Facts about the room, and the record of what held when."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Mapping

from msgspec import Struct

from insension_hub.rules.conditions import Value

MAX_CHANGES = 1000
MAX_NAMES = 500


class Fact(Struct):
    """A value, who reported it and when. Without new evidence its probability halves every `half_life` seconds."""

    value: Value
    source: str
    at: float
    half_life: float | None = None
    probability: float = 1.0
    fresh: bool = True
    """False when its age is unknown. It then informs choices, but satisfies no hard condition."""
    temperature: bool = False

    def probability_at(self, now: float) -> float:
        return float(self.probability * 0.5 ** ((now - self.at) / (self.half_life or math.inf)))

    @property
    def ends(self) -> float:
        """When it will have faded to an even chance."""
        if self.probability < 0.5:
            return self.at
        return math.inf if self.half_life is None else self.at + self.half_life * math.log2(2 * self.probability)


class Timeline:
    """The latest changes of each name."""

    def __init__(self) -> None:
        self._changes: dict[str, deque[tuple[float, Value | None]]] = {}

    def record(self, now: float, holding: Mapping[str, Value]) -> None:
        for name in holding.keys() - self._changes.keys():
            self._changes[name] = deque(maxlen=MAX_CHANGES)
        for name, changes in self._changes.items():
            if not changes or changes[-1][1] != holding.get(name):
                changes.append((now, holding.get(name)))
        if len(self._changes) > MAX_NAMES:
            ended = sorted(self._changes.keys() - holding.keys(), key=lambda name: self._changes[name][-1][0])
            for name in ended[: len(self._changes) - MAX_NAMES]:
                del self._changes[name]

    def then(self, time: float) -> dict[str, Value]:
        """What held at a past time."""
        held = {}
        for name, changes in self._changes.items():
            index = bisect_right(changes, time, key=lambda change: change[0])
            if index and (value := changes[index - 1][1]) is not None:
                held[name] = value
        return held

    def since(self, name: str) -> float | None:
        """Since when a name has had its present value."""
        changes = self._changes.get(name)
        return changes[-1][0] if changes and changes[-1][1] is not None else None
