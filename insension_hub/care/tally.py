"""Adding up something that comes in bouts, without adding up a recogniser's mistakes.

The first second of each bout may be a stray one, so it goes into a small pool that drains quickly. Only what overflows
that pool counts, with all the rest of each bout. The count drains slowly, and is dropped after a long lull.
"""

from dataclasses import dataclass

from insension_hub.messages.turn import ROUNDING_S, Turn
from insension_hub.messages.words import MINUTE

STRAY_S = 1.0
BOUT_S = 1.2
"""Shown for this long, it is no stray second, even from a source whose messages come a little late."""
GASP_S = 0.9
"""A shorter break does not end a bout."""
POOL_S, POOL_DRAIN = 3.0, 1 / 8
DRAIN = 0.015
"""Seconds lost for each second in which it does not show."""
LULL_S = 10 * MINUTE


@dataclass(slots=True)
class Tally:
    present: bool = False
    since: float = 0.0
    """When it last came or went."""
    at: float = 0.0
    bout: float = 0.0
    """Seconds shown in the bout that is going on."""
    onset: float = 0.0
    """The part of those that is still in the pool."""
    pool: float = 0.0
    counted: float = 0.0
    counted_at: float = 0.0

    @property
    def seconds(self) -> float:
        return self.counted + self.onset

    def advance(self, present: bool, now: float) -> None:
        elapsed, self.at = max(0.0, now - self.at), now
        if self.present:
            self._grow(elapsed)
        else:
            self._drain(elapsed)
        if present != self.present:
            self.present, self.since = present, now

    def wait_for_bout(self, turn: Turn, longest: float) -> bool:
        """Whether it shows now, and is more than stray. That is taken as so after `longest` at the latest."""
        left = min(BOUT_S, longest) - self.bout
        if POOL_S - self.pool <= max(0.0, STRAY_S - self.bout) + ROUNDING_S:
            left = min(left, POOL_S - self.pool)
        return self.present and turn.wait_until(self.at + left)

    def wait_for_total(self, turn: Turn, seconds: float) -> bool:
        return self.wait_for_bout(turn, seconds) and turn.wait_until(self.at + seconds - self.seconds)

    def spend(self) -> None:
        self.counted = self.onset = 0.0

    def _grow(self, elapsed: float) -> None:
        first = min(elapsed, max(0.0, STRAY_S - self.bout))
        pooled = min(first, POOL_S - self.pool)
        self.bout, self.pool, self.onset = self.bout + elapsed, self.pool + pooled, self.onset + pooled
        if elapsed > pooled + ROUNDING_S:
            self.counted, self.counted_at = self.counted + elapsed - pooled, self.at

    def _drain(self, elapsed: float) -> None:
        self.pool = max(0.0, self.pool - POOL_DRAIN * elapsed)
        self.counted = 0.0 if self.at - self.counted_at > LULL_S else max(0.0, self.counted - DRAIN * elapsed)
        if self.at - self.since > GASP_S:
            self.bout = self.onset = 0.0
