"""One pass through a core: the time going in, the effects and the next deadline coming out."""

import math
from datetime import datetime
from typing import Any

from insension_hub.messages.effects import PREFIX, Effect, Publish, Warn
from insension_hub.messages.events import Locale

ROUNDING_S = 1e-4


class Turn:
    """`now` is steady time, which never jumps. `wall` is for schedules and for what is stored or shown."""

    __slots__ = ("deadline", "effects", "locale", "now", "resident")

    def __init__(self, resident: str, now: float, locale: Locale) -> None:
        self.resident, self.now, self.locale = resident, now, locale
        self.effects: list[Effect] = []
        self.deadline = math.inf

    @property
    def wall(self) -> float:
        return self.now + self.locale.offset

    @property
    def local_time(self) -> datetime:
        return datetime.fromtimestamp(self.wall + ROUNDING_S, self.locale.zone)

    def is_past(self, time: float) -> bool:
        return self.now >= time - ROUNDING_S

    def wait_until(self, time: float) -> bool:
        """Have the core woken at `time`, and return whether that has come already. So no stage keeps a timer."""
        if self.now >= time - ROUNDING_S:
            return True
        if time < self.deadline:
            self.deadline = time
        return False

    def wake_at_next_minute(self) -> None:
        self.wait_until(self.now + 60 - (self.wall + 2 * ROUNDING_S) % 60 + 2 * ROUNDING_S)

    def emit(self, effect: Effect) -> None:
        self.effects.append(effect)

    def publish(self, subtopic: str, payload: Any, *, retain: bool = False) -> None:
        self.emit(Publish(f"{PREFIX}/{self.resident}/{subtopic}", payload, retain))

    def warn(self, text: str) -> None:
        self.emit(Warn(f"{self.resident}: {text}"))
