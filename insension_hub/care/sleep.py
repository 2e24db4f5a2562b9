"""Whether she seems asleep, from her movement, her eyes and her voice. It is a guess: she may be lying awake."""

from collections.abc import Mapping
from dataclasses import dataclass

from insension_hub.messages.turn import Turn
from insension_hub.messages.words import MINUTE, PRESENT

LOOK_EVERY_S = 5.0
ASLEEP_AFTER_S = 10 * MINUTE
AWAKE_AFTER_S = 30.0
"""Of stirring, which drains a quarter as fast as it grows. Turning over is not waking."""
UNKNOWN_AFTER_S = 5 * MINUTE
_STIRRING = ("restless", "rocking", "cry", "groan", "scream", "laugh")


@dataclass
class Sleep:
    seems_asleep: bool | None = None
    """None while no camera sees whether she moves."""
    quiet: float = 0.0
    stirring: float = 0.0
    looked_at: float = 0.0

    def is_due(self, turn: Turn) -> bool:
        return turn.is_past(self.looked_at + LOOK_EVERY_S)

    def look(self, turn: Turn, strengths: Mapping[str, float]) -> None:
        if "restless" not in strengths:
            if turn.is_past(self.looked_at + UNKNOWN_AFTER_S):
                self.seems_asleep, self.quiet, self.stirring = None, 0.0, 0.0
            return
        elapsed, self.looked_at = min(2 * LOOK_EVERY_S, turn.now - self.looked_at), turn.now
        eyes_open = strengths.get("eyes_closed", 1) < PRESENT
        stirs = eyes_open or any(strengths.get(sign, 0) >= PRESENT for sign in _STIRRING)
        self.stirring = min(AWAKE_AFTER_S, max(0.0, self.stirring + (elapsed if stirs else -elapsed / 4)))
        self.quiet = 0.0 if self.stirring >= AWAKE_AFTER_S else min(ASLEEP_AFTER_S, self.quiet + elapsed * (not stirs))
        self.seems_asleep = self.quiet >= ASLEEP_AFTER_S
